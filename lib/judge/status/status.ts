import { groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { LOST_AFTER, outcomeOf } from "@/lib/domain/run/run";
import type { JobJudgement, SeriesJudgement } from "./judge-job";

/** Worst first. A job stands as the first of these that any of its series does. */
export const STATUSES = ["failing", "no-result", "passing", "unknown", "stopped", "moved"] as const;
export type StatusKind = (typeof STATUSES)[number];

/** One run may be aborted or lost without anything being wrong. */
const LEAST_WITHOUT_RESULT = 2;
/** A pass after a single failure is an ordinary flake, and no news. */
const LEAST_TO_RECOVER = 2;
const RECOVERY_IS_NEWS = 7 * DAY;

/** A series is long red once it has gone without a pass for both of these. */
const LONG_RED = { runs: 10, span: 7 * DAY };

export interface Clocks {
  /** It tells a run that is lost from one that is running. */
  now: number;
  /** The start of the newest run of any job. Only that shows that time went on without a series, and not without a sync. */
  newestAt: number;
}

export interface SeriesStatus extends SeriesJudgement {
  kind: StatusKind;
  isLongRed: boolean;
  /** The runs at its end that have no result, if that is how it stands. */
  withoutResult: { runs: number; since: number; lastRunId: number } | null;
  /** The recovery, if it is recent and from a streak worth telling. */
  recovered: SeriesJudgement["recovery"];
}

export const isRunning = ({ kind }: Pick<SeriesStatus, "kind">): boolean => kind !== "stopped" && kind !== "moved";

/** Whether it passes after a streak that is worth telling, however long ago. */
export const hasRecovered = ({ kind, recovery }: Pick<SeriesStatus, "kind" | "recovery">): boolean =>
  kind === "passing" && recovery !== null && recovery.after.runs >= LEAST_TO_RECOVER;

/** How each of a job's series stands at a time. */
export function statusesAt({ series }: Pick<JobJudgement, "series">, { now, newestAt }: Clocks): SeriesStatus[] {
  const isSilent = (one: SeriesJudgement) => one.hasMoved || newestAt > one.silentAfter;
  return series.map((one): SeriesStatus => {
    const { tail, isOfPulls, failing, recovery, movedTo } = one;
    // A new push aborts a PR's run.
    const ended = tail.filter(
      ({ at, result }) => outcomeOf(result, at, now) !== "running" && !(isOfPulls && result === "aborted"),
    );
    const hasCounted = !tail.some(({ id }) => id === one.latestRunId);
    const goesOn = movedTo !== null && series.some((other) => other.branch === movedTo && !isSilent(other));
    const ifRunning =
      ended.length >= LEAST_WITHOUT_RESULT
        ? "no-result"
        : failing
          ? "failing"
          : hasCounted && !one.isInDoubt
            ? "passing"
            : "unknown";
    const kind: StatusKind = !isSilent(one) ? ifRunning : goesOn || one.isFormerName ? "moved" : "stopped";
    const isNews = hasRecovered({ kind, recovery }) && recovery!.since > newestAt - RECOVERY_IS_NEWS;
    // A spread that new fields follow would give each series a shape of its own, and slow every loop over them.
    return Object.assign({}, one, {
      kind,
      isLongRed:
        (kind === "failing" || kind === "no-result") &&
        (failing?.runs ?? 0) + ended.length >= LONG_RED.runs &&
        (one.lastPassAt ?? one.firstAt) <= newestAt - LONG_RED.span,
      movedTo: kind === "moved" ? movedTo : null,
      withoutResult:
        kind === "no-result" ? { runs: ended.length, since: ended[0]!.at, lastRunId: ended.at(-1)!.id } : null,
      recovered: isNews ? recovery : null,
    });
  });
}

/** The series that gives a job its status. */
export function worstStatus(statuses: readonly SeriesStatus[]): SeriesStatus | undefined {
  const rankOf = ({ kind }: SeriesStatus) => STATUSES.indexOf(kind);
  return statuses.toSorted(
    (a, b) => rankOf(a) - rankOf(b) || (b.failing?.runs ?? 0) - (a.failing?.runs ?? 0) || b.lastAt - a.lastAt,
  )[0];
}

/** A matrix has a row for each leg, and is one job. */
export const countJobs = (some: readonly { job: string }[]): number => new Set(some.map(({ job }) => job)).size;

/** How many jobs stand in each way, each as the worst of its series. */
export function countJobsByStatus(rows: readonly { job: string; kind: StatusKind }[]): Record<StatusKind, number> {
  const counts = Object.fromEntries(STATUSES.map((kind) => [kind, 0])) as Record<StatusKind, number>;
  for (const own of groupBy(rows, ({ job }) => job).values())
    counts[STATUSES.find((kind) => own.some((row) => row.kind === kind))!]++;
  return counts;
}

/** The times at which the clock alone changes how a job stands. */
export const turningPointsOf = ({ series }: Pick<JobJudgement, "series">): number[] =>
  series.flatMap(({ tail, silentAfter }) => [Math.floor(silentAfter) + 1, ...tail.map(({ at }) => at + LOST_AFTER)]);

/** Whether no run of a job is stored for longer than its pace explains, because it or the syncing has stopped. */
export const isStale = ({ series }: Pick<JobJudgement, "series">, now: number): boolean =>
  series.length > 0 && series.every((one) => one.hasMoved || now > one.silentAfter);
