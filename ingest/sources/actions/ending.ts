import { plainText } from "@/lib/base/text";
import { MINUTE } from "@/lib/base/time";
import { unlessGone, statusOf, type Api } from "../pipelines/api";
import { readStepLog } from "../pipelines/downloads";
import type { Ending } from "../pipelines/pipeline";
import { annotationsSchema } from "./answers";
import type { StartedJob } from "./jobs";
import { ActionsLog, AFTERMATH, asError, TIMED_OUT } from "./step-log";

/** No job's time limit is shorter. */
const SHORTEST_LIMIT = MINUTE;

export interface Access {
  api: Api;
  /** The repo's path in the API. */
  base: string;
  hasToken: boolean;
  /** For `catch`: gives `null` for what is gone. A refusal does too, and is told once. */
  without(what: string): (error: unknown) => null;
}

export const withoutRefused = (warn: (warning: string) => void) => {
  const told = new Set<string>();
  return (what: string) => (error: unknown) => {
    if (statusOf(error) === 403 && !told.has(what)) {
      told.add(what);
      warn(`GitHub refuses to give ${what}, so runs are stored without. Mend the token, then sync with --full.`);
    }
    return unlessGone(403)(error);
  };
};

/** How a job that failed or was cancelled ended: from its failed step's log, or else from its annotations. */
export async function readEnding({ api, base, hasToken, without }: Access, job: StartedJob, needsLog: boolean) {
  const step = job.steps.find(({ conclusion }) => conclusion === "failure" || conclusion === "cancelled");
  async function readNotes(): Promise<string[]> {
    const path = `${base}/check-runs/${/\d+$/.exec(job.check_run_url)?.[0] ?? job.id}/annotations`;
    const notes = await api
      .all(path, annotationsSchema)
      .catch(without("annotations, which tell a timeout from a cancellation"));
    return (notes ?? []).flatMap(({ annotation_level: level, message }) => (level === "failure" && message) || []);
  }

  const isCancelled = job.conclusion === "cancelled";
  if (isCancelled && (job.completed_at ?? Infinity) - job.started_at < SHORTEST_LIMIT) return { timedOut: false };
  let notes = isCancelled ? await readNotes() : undefined;
  const ending: Ending = {
    timedOut: job.conclusion === "timed_out" || Boolean(notes?.some((note) => TIMED_OUT.test(note))),
  };
  if (!needsLog || (isCancelled && !ending.timedOut)) return ending;

  const format = new ActionsLog(step);
  if (hasToken)
    ending.log =
      (await readStepLog(api, `${base}/actions/jobs/${job.id}/logs`, format).catch(without("logs"))) ?? undefined;
  if (!ending.log?.tail) {
    notes ??= await readNotes();
    const telling = notes.filter((note) => !AFTERMATH.test(note)).map(asError);
    ending.summary = plainText(telling.join("\n") || (step ? `The step "${step.name}" failed` : ""));
  }
  ending.timedOut ||= format.timedOut || Boolean(notes?.some((note) => TIMED_OUT.test(note)));
  return ending;
}
