import { DAY } from "@/lib/base/time";
import { total, type Counts } from "@/lib/stats/counts";
import { findStretches } from "@/lib/stats/shifts";
import { PROVISIONAL_BELOW_RUNS, type Verdict } from "@/lib/stats/thresholds";
import { decideVerdict } from "@/lib/stats/verdict";
import { bisect } from "../run/presence";

/** How far a side reaches from its own run that is nearest to the change. */
export const SIDE_REACH = 90 * DAY;
/** A side that stays undecided for longer than this is looked at only now and then, so that a long one stays cheap. */
const EVERY_RUN_UP_TO = 200;
const LOOKS_PER_DOUBLING = 35;
/** A shift has shown itself well before this many more streaks of passes have gone by. */
const STREAKS_TO_CHECK = 50;

/** A counted run. For an error, it has passed if it did not have the error. */
export interface Result {
  at: number;
  passed: boolean;
}

/** The verdict on the first so many runs after. */
export type VerdictAt = (runs: number) => Verdict;

export const isDecided = (verdict: Verdict, runsAfter: number): boolean =>
  verdict === "improved" ||
  verdict === "regressed" ||
  (verdict === "not-improved" && runsAfter >= PROVISIONAL_BELOW_RUNS);

/** The times between which runs before can count. */
export function reachBefore(results: readonly Result[], centre: number): { from: number; to: number } {
  const distance = ({ at }: Result) => Math.abs(at - centre);
  const nearest = results.reduce(
    (a, b) => (distance(b) < distance(a) ? b : a),
    results[0] ?? { at: centre, passed: true },
  );
  return { from: nearest.at - SIDE_REACH, to: nearest.at + SIDE_REACH };
}

/** The time up to which runs after count even if the verdict is decided. A PR's runs before its merge use none of it. */
export const reachAfter = (results: readonly Result[], centre: number): number =>
  (results.find(({ at }) => at >= centre)?.at ?? Infinity) + SIDE_REACH;

/** The steady stretch that leads up to the change. Other PRs keep running beside an open one, so this is the stretch in
 * which the change came, which need not be the last. */
export function stretchBefore(results: readonly Result[], centre: number): { start: number; end: number } {
  const stretches = findStretches(results.map(({ passed }) => passed));
  return stretches.findLast(({ start }) => results[start]!.at < centre) ?? stretches[0] ?? { start: 0, end: 0 };
}

/** The fewest runs, of at least `least` and at most `most`, on which the verdict is decided; or else `most`. */
export function firstDecided(least: number, most: number, verdictAt: VerdictAt): number {
  for (let runs = least; runs < most;) {
    if (isDecided(verdictAt(runs), runs)) return runs;
    runs += runs - least < EVERY_RUN_UP_TO ? 1 : Math.ceil((runs - least) / LOOKS_PER_DOUBLING);
  }
  return most;
}

/** How many of the runs after count: the first steady stretch within reach, and then as many as it takes to decide.
 * With nothing to compare them with, there is no `verdictAt`, and the stretch is all. */
export function lengthOfAfter(results: readonly Result[], reach: number, verdictAt: VerdictAt | null): number {
  const passes = results.map(({ passed }) => passed);
  const inReach = results.filter(({ at }) => at <= reach).length;
  const steady = (runs: number) => findStretches(passes.slice(0, Math.min(runs, inReach)))[0]?.end ?? 0;
  if (!verdictAt) return steady(passes.length);
  const lengthAfter = (runs: number) => firstDecided(steady(runs), runs, verdictAt);
  const length = lengthAfter(passes.length);
  if (length === passes.length || verdictAt(length) === "improved") return length;

  // The greens that a page asked for can themselves reveal a shift, which must not take back the runs that it counted.
  for (const { start, end } of streaksOfPasses(passes, length, inReach)) {
    if (verdictAt(end) !== "improved") continue;
    const firstWith = (...verdicts: Verdict[]) =>
      start + bisect(end - start, (index) => verdicts.includes(verdictAt(start + index)));
    const promisedAt = firstWith("inconclusive", "improved");
    if (lengthAfter(promisedAt) === promisedAt) return firstWith("improved");
  }
  return length;
}

/** The same for one job, whose runs are held against its own counts before. */
export function lengthOfJobAfter(before: Counts, results: readonly Result[], reach: number): number {
  const passedIn = [0];
  for (const { passed } of results) passedIn.push(passedIn.at(-1)! + Number(passed));
  const verdictAt = (runs: number) =>
    decideVerdict(before, { passed: passedIn[runs]!, failed: runs - passedIn[runs]! });
  return lengthOfAfter(results, reach, total(before) > 0 ? verdictAt : null);
}

/** The first streaks that begin from `least` up to `most`. */
function streaksOfPasses(passes: readonly boolean[], least: number, most: number) {
  const streaks: { start: number; end: number }[] = [];
  for (let start = least; start < most && streaks.length < STREAKS_TO_CHECK; start++) {
    if (!passes[start]) continue;
    const failure = passes.indexOf(false, start);
    streaks.push({ start, end: failure < 0 ? passes.length : failure });
    start = streaks.at(-1)!.end;
  }
  return streaks;
}
