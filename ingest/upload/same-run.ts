import { IN_QUEUE } from "@/lib/domain/pull/merge-queue";
import type { Labels, Result } from "@/lib/domain/run/run";
import { wordsOf } from "../sources/pipelines/legs";

interface Known {
  job: string;
  labels: Labels;
  url: string | null;
  result: Result | null;
  finishedAt: number | null;
}

export type PulledRun = Known & { startedAt: number | null; pipelineUrl: string | null };

const isSameLink = (a: string | null, b: string | null) => a !== null && a.toLowerCase() === b?.toLowerCase();
/** Without the workflow or the project that may follow it. */
const nameOf = ({ job }: Known) => wordsOf(job.replace(/ \(.*\)$/, "")).join(" ");
/** Every leg in a merge queue has its label, which so tells none apart. */
const valuesOf = ({ labels }: Known) =>
  Object.entries(labels).flatMap(([key, value]) => (Object.hasOwn(IN_QUEUE, key) ? [] : wordsOf(value)));

/** The pulled runs that an upload reports. On GitLab it links to its job. On GitHub it links only to its workflow run,
 * and has the job's key, where the API has the job's title. Several runs mean that the upload adds up shards, or that
 * nothing tells its leg. `isSure` says that no run outside `runs` could fit better. */
export function findSameRuns<Run extends PulledRun>(upload: Known, runs: readonly Run[]) {
  const linked = runs.filter(({ url }) => isSameLink(url, upload.url));
  if (linked.length > 0) return { same: linked, isSure: true };

  const siblings = runs.filter(({ pipelineUrl }) => isSameLink(pipelineUrl, upload.url));
  const named = siblings.filter((run) => nameOf(run) === nameOf(upload));
  const sentAt = upload.finishedAt ?? 0;
  const couldHaveSent = ({ startedAt, finishedAt, result }: Run) =>
    result === upload.result && (startedAt ?? Infinity) <= sentAt && sentAt <= (finishedAt ?? 0);
  const candidates = named.length > 0 ? named : siblings.filter(couldHaveSent);
  const given = new Set(valuesOf(upload));
  const shared = (run: Run) => valuesOf(run).filter((word) => given.has(word)).length;
  const most = Math.max(0, ...candidates.map(shared));
  const same = candidates.filter((run) => shared(run) === most);
  const isSure = named.length > 0 && same.length === 1 && most === valuesOf(same[0]!).length;
  return { same: named.length > 0 || same.length === 1 ? same : [], isSure };
}
