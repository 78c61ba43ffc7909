import { oncePerAnswer } from "@/lib/base/one-answer";
import { MINUTE, timeOn } from "@/lib/base/time";
import { withoutLag, type Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import { findDerivedState, isSyncingAt, type DerivedState, type Rules } from "@/lib/db/derived/state";
import { findLastJobHit } from "@/lib/db/failures";
import { findJobs, type Job } from "@/lib/db/jobs";
import { windowOf } from "@/lib/domain/run/window";
import { finishedBy, spanIn, type Span } from "./columns";
import { newestStart } from "./error-in-series";
import { History, type Basis } from "./history";
import { loadSeries } from "./load";
import { historyRules } from "./make";

export type { History };
export { dayAmong, type Days, type ErrorSummary, type Hits, type RunWithError } from "./errors";
export { historyRules, makeHistoryToStore } from "./make";
export { shareHistories } from "./sharing";
export type { Shift } from "./outcomes";
export type { RunOfJob } from "./run-lists";
export type { Past } from "./runs";
export type { Slice, Sliced } from "./slice";
export type { Spread } from "./spread";
export type { StoppedTest } from "./stopped-tests";
export type { TestSummary } from "./tests";
export type { Variant, VariantCounts } from "./variants";

/** A sync stores its jobs' histories soon after it has ended. */
const AFTER_SYNC = MINUTE;
/** With more runs than this, a request could not follow a sync, and still be quick. */
const MOST_RUNS_FOLLOWED = 10_000;

/** Names the histories that readers keep to, while a large project is being synced. */
async function findLag({ now, derivation }: Context): Promise<string | null> {
  const state = await findDerivedState();
  if (!state.syncs.some((sync) => isSyncingAt(sync, now - AFTER_SYNC))) return null;
  const runs = (await findJobs()).reduce((sum, { runCount }) => sum + runCount, 0);
  return runs > MOST_RUNS_FOLLOWED ? (derivation ?? state.derivation) : null;
}

/** These jobs in the range that was asked for, or else each in its own default window. Where the context allows it to lag
 * behind a sync, a job that is asked for alone never does, nor one of `exactJobIds`. */
export async function loadHistory(
  context: Context,
  jobs: readonly Job[],
  range: Range,
  exactJobIds: readonly number[] = [],
): Promise<History> {
  const { config, now, mayLag, derivation } = context;
  const state = await findDerivedState();
  const rules = config.isBuiltIn ? (state.recorded ?? config) : config;
  const { variants } = rules;
  const keptTo = await findLag(context);
  const isExact = ({ id }: Job) => !mayLag || jobs.length === 1 || exactJobIds.includes(id);
  const lag = keptTo === null ? null : { derivation: keptTo, isExact };
  const { held, answers } = await loadSeries(jobs, variants, lag);
  const spans: Span[] = [];
  jobs.forEach((job, index) => {
    const known: Span[] = [];
    for (const series of held[index]!.series) known.push(...finishedBy(job, series, range.asOf));
    // A default window ends at the newest run that a reader had at the time.
    const { from, to } = windowOf(range.asOf === undefined ? job : { newestAt: newestStart(known) }, range);
    for (const span of known) spans.push(spanIn(span, from, to));
  });
  const isCurrent = jobs.every(({ version }, index) => version === held[index]!.version);
  const basis: Basis = {
    jobs,
    variants,
    versions: held.map(({ version }) => version),
    rules: historyRules(variants),
    now: timeOn({ now, asOf: range.asOf }),
    asOf: range.asOf,
    complete: isCurrent && isSettled(state, rules, now),
    lagsAt: isCurrent || derivation ? null : state.derivation,
  };
  // Two readers seldom ask about the same moment of the past.
  return new History(spans, basis, range.asOf === undefined ? answers : undefined);
}

/** Tells apart the whole histories that one answer may ask for. */
export const keyOfWhole = ({ mayLag }: Context, asOf?: number): string => `${Boolean(mayLag)} ${asOf}`;

/** All that is stored of every job, or all that had finished by a time. */
export const loadWholeHistory = oncePerAnswer(
  async (context: Context, asOf?: number) => loadHistory(context, await findJobs(), { from: 0, asOf }),
  keyOfWhole,
);

/** Whether what is said of all jobs is behind their stored runs, as it may be in a large sync. */
export const isLagging = async (context: Context): Promise<boolean> =>
  (await findLag(context)) !== null && (await loadWholeHistory(context)).lagsAt !== null;

/** The context in which another thread sees no older runs than this history has. It keeps to stored histories of its own. */
export const keepingUpWith = (history: History, context: Context): Context =>
  history.lagsAt === null && !context.derivation ? withoutLag(context) : context;

/** The same, where it must have these errors. One that is newer than a history that lags brings its job up to date. */
export async function loadHistoryWith(context: Context, errorIds: readonly string[], asOf?: number): Promise<History> {
  const whole = await loadWholeHistory(context, asOf);
  if (whole.lagsAt === null) return whole;
  const jobsOf = whole.findJobsOfErrors(errorIds);
  const unseen = errorIds.filter((_, index) => jobsOf[index]!.length === 0);
  const jobIds = (await Promise.all(unseen.map((errorId) => findLastJobHit({ errorId })))).flatMap((id) => id ?? []);
  return jobIds.length === 0 ? whole : loadHistory(context, whole.jobs, { from: 0, asOf }, jobIds);
}

function isSettled({ recorded, isRegrouping, syncs }: DerivedState, rules: Rules, now: number): boolean {
  const filing = ({ aliases = {}, errors = [] }: Partial<Rules>) => JSON.stringify([aliases, errors]);
  const isStoring = syncs.some((sync) => sync.runsLeft > 0 && isSyncingAt(sync, now));
  return !isStoring && !isRegrouping && filing(recorded ?? {}) === filing(rules);
}
