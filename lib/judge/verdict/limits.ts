import { groupBy } from "@/lib/base/collections";
import { total, type Counts } from "@/lib/stats/counts";
import { findSharedShifts } from "@/lib/stats/shared-shifts";
import { PROVISIONAL_BELOW_RUNS, type Verdict } from "@/lib/stats/thresholds";
import { decideVerdict } from "@/lib/stats/verdict";
import { entriesOn, hasChange, type PlacedRun, type Placement } from "./placement";
import { against, countResults, countsOf, decidePooled, resultsOf, sidesOf, type Result } from "./pool";
import { SIDE_REACH } from "./split";

/** A shift among so many first runs after may be the change taking effect. A later one is something else's doing. */
export const OWN_RUNS = 10;
/** A side that stays undecided for longer than this is looked at only now and then, so that a long one stays cheap. */
const EVERY_RUN_UP_TO = 200;
const LOOKS_PER_DOUBLING = 35;

/** Where a job's sides end, as the start of the first run that is in, or out. `null` is no limit. */
export interface Limits {
  beforeFrom: number | null;
  beforeUntil: number | null;
  afterUntil: number | null;
}

/** A job on one of a change's branches. `landing` numbers those branches. */
export interface Member {
  placement: Placement;
  landing: number;
}

/** Members that share their sides: all of an error's jobs on one branch or, where a change names no error, one job. */
export function groupMembers(members: readonly Member[], isOfError: boolean): number[][] {
  return [...groupBy(members.keys(), (index) => (isOfError ? members[index]!.landing : index)).values()];
}

/** Whether each member has anything to tell of the error's rate. If none has, all do. */
export function findTelling(members: readonly Member[], isOfError: boolean): boolean[] {
  if (!isOfError) return members.map(() => true);
  const haveHits = members.map(
    ({ placement: { runs, split, recorded } }) =>
      Boolean(recorded?.withError) ||
      runs.some((entry) => entry.countsAs === "hit" && (entry.included || hasChange(entry, split))),
  );
  return haveHits.includes(true) ? haveHits : members.map(() => true);
}

/** The limits of each member's sides. `witnesses` are the runs of the error's other jobs, which show its shifts too. */
export function findLimits(
  members: readonly Member[],
  isOfError: boolean,
  witnesses: readonly PlacedRun[][] = [],
): Limits[] {
  const telling = findTelling(members, isOfError);
  const placements = members.map(({ placement }) => placement);
  const shared =
    isOfError &&
    limitBefore(
      placements.filter((_, index) => telling[index]),
      witnesses,
    );
  return withEnds(
    members,
    isOfError,
    placements.map((placement) => ({ ...(shared || limitBefore([placement], [])), afterUntil: null })),
  );
}

/** The same limits before, with each side after ending where it now does. Further clean runs move nothing else. */
export function withEnds(members: readonly Member[], isOfError: boolean, given: readonly Limits[]): Limits[] {
  const limits = given.map((own) => ({ ...own, afterUntil: null }));
  const before = members.map(({ placement }, index) =>
    countsOf(sidesOf(within(placement, limits[index]!), isOfError).before),
  );
  const ends = limitAfter(members, findTelling(members, isOfError), before, isOfError);
  return limits.map((own, index) => ({ ...own, afterUntil: ends[index]! }));
}

/** The side before is the steady stretch that leads up to the first merge, so that a breakage is judged against the days
 * that it was broken. Other PRs keep running beside an open one, so there it is the stretch in which the PR began. */
function limitBefore(placements: readonly Placement[], witnesses: readonly PlacedRun[][]) {
  if (placements.length === 0 || placements[0]!.split.from !== undefined)
    return { beforeFrom: null, beforeUntil: null };
  const merged = placements.filter((placement) => placement.merged);
  const centre = Math.min(...(merged.length > 0 ? merged : placements).map((placement) => placement.centre));
  const near = witnesses.map((runs) => runs.filter(({ run }) => run.at >= centre - SIDE_REACH));
  const results = resultsOf(
    [...placements.map(({ runs }) => runs), ...near].map((runs) => entriesOn("before", runs)),
  ).filter(({ at }) => merged.length === 0 || at < centre);
  const starts = findSharedShifts(results).map((start) => results[start]!.at);
  const own = Math.max(
    0,
    starts.findLastIndex((at) => at < centre),
  );
  return { beforeFrom: own > 0 ? starts[own]! : null, beforeUntil: starts[own + 1] ?? null };
}

/** For each member, the start of the first run that is past its side after. */
function limitAfter(
  members: readonly Member[],
  telling: readonly boolean[],
  before: readonly Counts[],
  isOfError: boolean,
) {
  const ends = members.map((): number | null => null);
  if (members[0]?.placement.split.to !== undefined) return ends;
  const all = resultsOf(
    members.map(({ placement }, index) => (telling[index] ? entriesOn("after", placement.runs) : [])),
  );
  const ofMember = groupBy(all, ({ job }) => job);
  const pooledVerdictOn = (after: readonly Result[]) => decidePooled(against(before, after));

  const sides = groupMembers(members, isOfError).map((group) => {
    const results = group.flatMap((index) => ofMember.get(index) ?? []).sort((a, b) => a.at - b.at);
    // With nothing to compare them with, further runs would never decide, and the side would have no end.
    const canDecide = group.some((index) => (isOfError ? before[index]!.failed : total(before[index]!)) > 0);
    const verdictOn = isOfError
      ? pooledVerdictOn
      : (after: readonly Result[]) => decideVerdict(before[group[0]!]!, countResults(after));
    const { length, most } = lengthOfSide(results, members[group[0]!]!.placement.centre, canDecide ? verdictOn : null);
    return { group, results, own: results.slice(0, length), spare: results.slice(length, most) };
  });

  // The sides go on for as long as the pooled verdict is undecided, though never past a late shift.
  const own = sides.flatMap((side) => side.own);
  const longest = [...own, ...sides.flatMap(({ spare }) => spare).sort((a, b) => a.at - b.at)];
  const length = before.some(({ failed }) => failed > 0)
    ? firstDecided(own.length, longest.length, (runs) => pooledVerdictOn(longest.slice(0, runs)))
    : own.length;
  const kept = new Set(longest.slice(0, length));
  for (const { group, results } of sides) {
    // A side ends at a time, so it keeps every run that started together with its last.
    const last = results.findLast((result) => kept.has(result))?.at ?? -Infinity;
    const end = results.find(({ at }) => at > last)?.at ?? null;
    for (const index of group) ends[index] = end;
  }
  return ends;
}

/** How many of the runs after count by themselves: the first steady stretch within reach, and then as many as it takes to
 * decide. A late shift allows no more than `most`. */
export function lengthOfSide<Own extends Omit<Result, "entry">>(
  results: readonly Own[],
  centre: number,
  verdictOn: ((after: readonly Own[]) => Verdict) | null,
): { length: number; most: number } {
  const shifts = findSharedShifts(results).slice(1);
  const reach = reachAfter(results, centre);
  const steady = Math.min(shifts[0] ?? Infinity, results.filter(({ at }) => at <= reach).length);
  const most = shifts.find((start) => start >= OWN_RUNS) ?? results.length;
  return { most, length: verdictOn ? firstDecided(steady, most, (runs) => verdictOn(results.slice(0, runs))) : steady };
}

export const isDecided = (verdict: Verdict, runsAfter: number): boolean =>
  verdict === "improved" ||
  verdict === "regressed" ||
  (verdict === "not-improved" && runsAfter >= PROVISIONAL_BELOW_RUNS);

/** The time up to which runs after count even if the verdict is decided. A PR's runs before its merge use none of it. */
const reachAfter = (results: readonly { at: number }[], centre: number): number =>
  (results.find(({ at }) => at >= centre)?.at ?? Infinity) + SIDE_REACH;

/** The fewest runs, of at least `least` and at most `most`, on which the verdict is decided; or else `most`. */
function firstDecided(least: number, most: number, verdictAt: (runs: number) => Verdict): number {
  for (let runs = least; runs < most;) {
    if (isDecided(verdictAt(runs), runs)) return runs;
    runs += runs - least < EVERY_RUN_UP_TO ? 1 : Math.ceil((runs - least) / LOOKS_PER_DOUBLING);
  }
  return most;
}

/** The placement without the runs that lie beyond these limits. */
export function within<Placed extends Placement>(
  placement: Placed,
  { beforeFrom, beforeUntil, afterUntil }: Limits,
): Placed {
  if (beforeFrom === null && beforeUntil === null && afterUntil === null) return placement;
  const after =
    afterUntil === null ? [] : entriesOn("after", placement.runs).flatMap(({ run, countsAs }) => (countsAs ? run : []));
  const reach = reachAfter(after, placement.centre);
  const runs = placement.runs.map((entry): PlacedRun => {
    const { at } = entry.run;
    const isIn =
      entry.side === "before"
        ? at >= (beforeFrom ?? 0) && at < (beforeUntil ?? Infinity)
        : at < (afterUntil ?? Infinity);
    if (isIn || !entry.included) return entry;
    return { ...entry, included: false, reason: entry.side === "after" && at > reach ? "too-far" : "shift" };
  });
  return { ...placement, runs };
}
