import { distinct, groupBy } from "@/lib/base/collections";
import type { HistoryRun } from "@/lib/domain/run/history";
import { keyOfBranch } from "../status/series";
import { findErrorBursts, findFailureBursts } from "./bursts";
import { isStreak, ownerOf, UNFAMILIAR, weighEvents, type SearchedSeries, type Event, type Streak } from "./events";
import { LONGEST_OUTAGE, outageFailureOf, type OutageJudgement } from "./outage";

/** An outage takes this many jobs with an unfamiliar error, or the larger number with any. */
const LEAST_JOBS = { unfamiliar: 3, any: 5 };

/** Its jobs must fail a share of their runs inside it that is this much larger than outside. */
const LEAST_RISE = 0.2;
/** An error that is this many times commoner inside an outage tells something about it. */
const UNUSUAL = 3;

interface Outage {
  from: number;
  to: number;
  /** Oldest first. */
  failures: { series: SearchedSeries; run: HistoryRun }[];
}

const countWitnesses = (streaks: readonly Streak[]) =>
  Math.min(distinct(streaks.map(({ series }) => series.job)).length, distinct(streaks.map(ownerOf)).length);

const isOver = (burst: readonly Streak[]) =>
  2 * burst.filter(({ series, runs }) => series.latest !== runs.at(-1)).length >= burst.length;

/** An outage lasts until half of its jobs have stopped failing. */
function outageOf(burst: readonly Streak[], events: readonly Event[]): Outage | null {
  const unfamiliar = burst.filter(({ kind }) => kind === UNFAMILIAR);
  if (countWitnesses(unfamiliar) < LEAST_JOBS.unfamiliar && countWitnesses(burst) < LEAST_JOBS.any) return null;
  const ends = burst.map(({ runs }) => runs.at(-1)!.at).sort((a, b) => a - b);
  const [from, to] = [burst[0]!.at, Math.max(burst.at(-1)!.at, ends[(ends.length - 1) >> 1]!)];
  if (to - from > (isOver(burst) ? LONGEST_OUTAGE.over : LONGEST_OUTAGE.ongoing)) return null;
  // A job that was failing already belongs to the outage if it then met one of the outage's own errors.
  const errorIds = new Set(unfamiliar.flatMap(({ runs }) => runs[0]!.errorIds));
  const isHit = (run: HistoryRun) => run.at >= from && run.errorIds.some((id) => errorIds.has(id));
  const earlier = events.filter(isStreak).filter(({ at, runs }) => at < from && runs.some(isHit));
  const failures = [...earlier, ...burst].flatMap(({ series, runs }) =>
    runs.flatMap((run) => (run.at >= from && run.at <= to ? { series, run } : [])),
  );
  return { from, to, failures: failures.sort((a, b) => a.run.at - b.run.at) };
}

function mergeOverlapping(outages: Outage[]): Outage[] {
  const merged: Outage[] = [];
  for (const outage of outages.sort((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (!last || outage.from > last.to) merged.push(outage);
    else {
      const byRun = new Map([...last.failures, ...outage.failures].map((failure) => [failure.run, failure]));
      last.failures = [...byRun.values()].sort((a, b) => a.run.at - b.run.at);
      last.to = Math.max(last.to, outage.to);
    }
  }
  return merged;
}

/** The judgement on a candidate, or `null` if its jobs fail nearly as often at other times. */
function confirm({ from, to, failures }: Outage, all: readonly SearchedSeries[]): OutageJudgement | null {
  const jobs = new Set(failures.map(({ series }) => keyOfBranch(series)));
  const struck = all.filter((series) => jobs.has(keyOfBranch(series)));
  function sideOf(isInside: boolean) {
    const isOnSide = (at: number) => (at >= from && at <= to) === isInside;
    const runs = struck.reduce((sum, { countedAt }) => sum + countedAt.filter(isOnSide).length, 0);
    const troubled = struck.flatMap((series) => series.troubled.filter(({ at }) => isOnSide(at)));
    const errorIds = troubled.flatMap((run) => distinct(run.failures.map(({ errorId }) => errorId)));
    const failed = troubled.filter(({ outcome }) => outcome === "failed").length;
    return { runs, failedShare: failed / Math.max(1, runs), sightings: groupBy(errorIds, (id) => id) };
  }
  const [inside, outside] = [sideOf(true), sideOf(false)];
  if (inside.failedShare - outside.failedShare < LEAST_RISE) return null;

  const unusualErrorIds = [...inside.sightings].flatMap(([id, { length }]) =>
    length > 1 && length * outside.runs >= UNUSUAL * (outside.sightings.get(id)?.length ?? 0) * inside.runs ? id : [],
  );
  return { from, to, unusualErrorIds, failures: failures.map(({ series, run }) => outageFailureOf(series, run)) };
}

/** Was that an outage? This gives the times at which more jobs began to fail together than their usual rates
 * explain, oldest first. Each repo is also searched by itself, since the passes of the others would hide its outage. */
export function judgeOutages(recent: readonly SearchedSeries[]): OutageJudgement[] {
  const { events, span } = weighEvents(recent);
  const ofRepos = [...groupBy(events, ({ series }) => series.repo).values()];
  const scopes = ofRepos.length > 1 ? [events, ...ofRepos] : ofRepos;
  return mergeOverlapping([
    ...scopes.flatMap((scope) =>
      findFailureBursts(scope, events.length).flatMap((burst) => outageOf(burst, scope) ?? []),
    ),
    // Until it is over, one error in a few jobs is simply a new error.
    ...findErrorBursts(events.filter(isStreak), span).flatMap((burst) => (isOver(burst) && outageOf(burst, [])) || []),
  ]).flatMap((outage) => confirm(outage, recent) ?? []);
}
