import { aliasedMatcher, currentName, type Config, type SourceConfig } from "@/lib/config";
import { plural } from "@/lib/base/format";
import { isProblem } from "@/lib/base/problem";
import { oneLine } from "@/lib/base/text";
import { SECOND } from "@/lib/base/time";
import type { HttpOptions } from "../sources/remote/http";
import { applyAliases } from "../derive/aliases";
import { databaseProblem } from "../store/run-writer";
import { recordEnd, recordProgress, type Progress } from "../store/sync-state";
import { tidyDatabase } from "../derive/tidy";
import { openSync } from "./open-sync";

const HEARTBEAT = SECOND;
const MAX_LISTED_WARNINGS = 200;

export interface SyncOptions {
  /** Reads every run again, and looks again for presubmits that have no alias. */
  full?: boolean;
  /** In milliseconds. Each source gets an equal share of what is left, so one that hangs starves no other. */
  timeLimit?: number;
  http?: HttpOptions;
  onProgress?(source: string, progress: Progress): void;
  /** Says that a source has stopped answering. By default that goes to the log. */
  onSlow?(notice: string): void;
}

export interface SyncSummary {
  /** Whether the database now holds all that the sources had. */
  complete: boolean;
  /** It is there if only the time limit or a rate limit left the sync incomplete, with every source still answering. */
  paused?: true;
  jobs: number;
  added: number;
  updated: number;
  unchanged: number;
  failed: number;
  seconds: number;
  warnings: string[];
  errors: string[];
}

/** Brings the database up to date with each source. One that fails does not stop the others. */
export async function syncSources(
  sources: readonly SourceConfig[],
  config: Config,
  options: SyncOptions = {},
): Promise<SyncSummary> {
  const startedAt = Date.now();
  const summary = { added: 0, updated: 0, unchanged: 0, failed: 0, warnings: [] as string[], errors: [] as string[] };
  const jobs = new Set<string>();
  const errorOfUrl = new Map<string, string | null>();
  const patternsTried = new Set<string>();
  const emptySources: string[] = [];
  const pauses = new Set<string | null>();
  let unlistedWarnings = 0;
  const onWarning = (warning: string) =>
    summary.warnings.length < MAX_LISTED_WARNINGS ? summary.warnings.push(warning) : unlistedWarnings++;
  const noteRefusedWrite = (cause: unknown) => (summary.errors.push(databaseProblem(cause).message), []);

  // A wrong address is refused before anything is read or written.
  const opened = sources.map((entry) => ({ entry, ...openSync(entry, config, { ...options, onWarning }) }));

  await applyAliases(config).catch(noteRefusedWrite);
  const deadline = Date.now() + (options.timeLimit ?? Infinity);
  for (const [index, { entry, source, reader, selection, sync, limit }] of opened.entries()) {
    if (entry.private) await sync.notePrivate().catch(noteRefusedWrite);
    const share = (deadline - Date.now()) / (opened.length - index);
    const findRuns = () => limit.run(share, () => reader.readRuns(selection));
    const refusal = await withHeartbeat(entry.url, sync, options, findRuns);
    // A source that hangs reaches every time limit, and would never be seen to fail.
    const isAnswering = sync.counts.added + sync.counts.updated > 0 || (sync.jobs.size > 0 && !sync.silentSince);
    if (sync.isPaused || (limit.signal.aborted && isAnswering)) pauses.add(refusal);
    const failedJobs = [...sync.jobs].flatMap(([job, { error }]) => (error ? oneLine(`${job}: ${error}`) : []));
    const nothing = !refusal && sync.jobs.size === 0 ? (noneMatches(entry) ?? source.ifEmpty) : null;
    const error =
      refusal ??
      nothing ??
      (failedJobs[0] ? `${plural(failedJobs.length, "job")} could not be synced in full. ${failedJobs[0]}` : null);
    errorOfUrl.set(entry.url, errorOfUrl.get(entry.url) ?? error);
    const jobErrors = new Map<string, string | null>();
    for (const [job, state] of sync.jobs) {
      const name = currentName(oneLine(job), config);
      jobErrors.set(name, jobErrors.get(name) ?? state.error ?? refusal);
    }
    await recordEnd(entry.url, errorOfUrl.get(entry.url) ?? null, jobErrors).catch(noteRefusedWrite);

    summary.errors.push(...(refusal ? [refusal] : []), ...failedJobs);
    for (const key of ["added", "updated", "unchanged", "failed"] as const) summary[key] += sync.counts[key];
    for (const job of sync.jobs.keys()) jobs.add(job);
    if (entry.since && sync.jobs.size > 0 && Object.values(sync.counts).every((count) => count === 0))
      onWarning(`${entry.url} has no run since ${entry.since}. Widen or remove "since" to take older ones.`);
    if (nothing) emptySources.push(nothing);
    else if (!refusal) for (const pattern of entry.jobs ?? []) patternsTried.add(pattern);
  }

  (jobs.size === 0 ? summary.errors : summary.warnings).push(...emptySources);
  for (const pattern of patternsTried) {
    if (![...jobs].some(aliasedMatcher([pattern], config))) summary.warnings.push(`No job matches "${pattern}".`);
  }
  summary.warnings.push(...(await tidyDatabase(config).catch(noteRefusedWrite)));
  if (unlistedWarnings > 0)
    summary.warnings.push(`${plural(unlistedWarnings, "more warning")} can be read on the runs' pages.`);
  return {
    complete: summary.errors.length === 0,
    ...(summary.errors.length > 0 && summary.errors.every((error) => pauses.has(error)) && { paused: true }),
    jobs: new Set([...jobs].map((job) => currentName(job, config))).size,
    ...summary,
    errors: [...new Set(summary.errors)],
    seconds: (Date.now() - startedAt) / SECOND,
  };
}

const noneMatches = ({ url, jobs }: SourceConfig): string | undefined =>
  jobs &&
  `No job matches ${jobs.map((pattern) => `"${pattern}"`).join(" or ")} in ${url}. Check the names; a glob needs quotes in a shell.`;

/** Shows the work's progress to pages and the terminal, and returns why it stopped early, if it did. */
async function withHeartbeat(
  url: string,
  progress: Progress,
  { onProgress }: SyncOptions,
  work: () => Promise<void>,
): Promise<string | null> {
  const startedAt = new Date();
  let beat: Promise<void> | null = null;
  const timers = [
    setInterval(() => onProgress?.(url, progress), HEARTBEAT / 10),
    // A missed heartbeat loses nothing, and a database that is down shows in the work itself.
    setInterval(
      () =>
        (beat ??= recordProgress(url, startedAt, progress)
          .catch(() => {})
          .finally(() => (beat = null))),
      HEARTBEAT,
    ),
  ];
  try {
    await recordProgress(url, startedAt, progress);
    await work();
    await recordProgress(url, startedAt, progress);
    return null;
  } catch (error) {
    if (isProblem(error, "bad-config")) throw error;
    if (isProblem(error)) return error.message;
    if (error instanceof Error && /^(Prisma|DriverAdapter)/.test(error.name)) return databaseProblem(error).message;
    throw error;
  } finally {
    timers.forEach(clearInterval);
    await beat;
  }
}
