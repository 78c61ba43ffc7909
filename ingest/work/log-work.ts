import { plural } from "@/lib/base/format";
import { isProblem, messageOf } from "@/lib/base/problem";
import { log, logTroubles } from "@/lib/base/log";
import type { SourceSync } from "../sync/source-sync";
import type { SyncSummary } from "../sync/sync";
import { summaryInWords } from "./rounds";

export function logRound(summary: SyncSummary): SyncSummary {
  const { warnings, errors, ...counts } = summary;
  logTroubles({ warnings, errors });
  log[counts.complete && counts.jobs === 0 ? "debug" : "info"]({ event: "round", ...counts }, summaryInWords(summary));
  return summary;
}

export function logJob(source: string, job: string, { counts, jobs }: SourceSync): void {
  for (const [name, { error }] of jobs) if (error) log.warn({ source, job }, `${name}: ${error}`);
  const stored = counts.added + counts.updated;
  log[stored > 0 ? "info" : "debug"](
    { event: "job", source, job, ...counts },
    `Stored ${plural(stored, "run")} of ${job}.`,
  );
}

export const logWarning = (warning: string): void => log.warn(warning);

/** Only what was not foreseen needs its stack. */
export const logFailure = (error: unknown): void =>
  log.error(isProblem(error) ? { code: error.code } : { err: error }, messageOf(error).trim());
