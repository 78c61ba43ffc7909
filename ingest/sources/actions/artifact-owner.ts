import { SECOND } from "@/lib/base/time";
import { wordsOf } from "../pipelines/legs";
import type { Artifact } from "./answers";
import type { StartedJob } from "./jobs";

/** GitHub gives times in whole seconds, from several clocks. */
const SLACK = 2 * SECOND;
/** Any job may call its artifact so. */
const USUAL_NAME = /tests?[\W_]*(?:results?|reports?|outputs?|logs?)/gi;
const UPLOADS = /upload|artifact|archive/i;

const covers = (
  time: number,
  { started_at, completed_at }: { started_at?: number | null; completed_at?: number | null },
) => time >= (started_at ?? Infinity) - SLACK && time <= (completed_at ?? Infinity) + SLACK;

/** The jobs that may have made an artifact, which names neither its job nor its attempt. Of those that were running,
 * these are the ones that it shares the most words with, and then those that were uploading. */
export function findOwners({ name, created_at: time }: Artifact, jobs: readonly StartedJob[]) {
  // A leg's "20" may be spelt "node20".
  const spelt = wordsOf(name.replace(USUAL_NAME, " "));
  const words = new Set(spelt.flatMap((word) => [word, word.replace(/^\p{L}+(?=\d)/u, "")]));
  const running = jobs.filter((job) => time !== null && covers(time, job));
  const scores = running.map((job) => [...new Set(wordsOf(job.name))].filter((word) => words.has(word)).length);
  const best = Math.max(0, ...scores);
  const named = running.filter((_, index) => scores[index] === best);
  const uploading = named.filter(({ steps }) =>
    steps.some((step) => step.conclusion !== "skipped" && UPLOADS.test(step.name) && covers(time!, step)),
  );
  return { owners: uploading.length > 0 ? uploading : named, isNamed: best > 0 };
}
