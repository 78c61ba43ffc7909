import { distinct } from "@/lib/base/collections";
import { HOUR } from "@/lib/base/time";
import { logFactorial } from "@/lib/stats/log-factorial";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { isStreak, ownerOf, UNFAMILIAR, type Event, type Streak } from "./events";

/** Failures further apart than this are separate events. */
const LONGEST_LULL = 12 * HOUR;
/** The share of runs that an outage fails: nearly all, or only those that need the broken thing. A bad day or two looks
 * much like the second, which therefore takes more evidence. */
const SEVERITIES = [
  { share: 0.9, doubt: 1 },
  { share: 0.4, doubt: 50 },
];
/** An outage mostly fails a job with an unfamiliar error. */
const UNFAMILIAR_SHARE = 0.8;
/** How often a search of all errors may find one that bunches by chance. */
const FALSE_ALARMS = 0.02;
const LEAST_BUNCH = 3;

/** The likelihood ratio that a burst must reach. Each run gives chance another try, so it is 200 for each. A few jobs
 * that seldom run can never give that much, so it comes down for them, to 200 in all at 150 runs. */
const barFor = (runs: number) => 200 * Math.max(1, Math.min(runs, (runs / 150) ** 3));

/** The stretches whose log likelihood ratio, an outage against the usual rates, passes the bar. This is Page's
 * cumulative sum: a stretch starts where the sum leaves zero, and ends at its peak. */
function findStretches(events: readonly Event[], severity: number, bar: number): Streak[][] {
  const inOutage = [1 - severity, severity * (1 - UNFAMILIAR_SHARE), severity * UNFAMILIAR_SHARE];
  const bursts: Streak[][] = [];
  const owners = new Set<unknown>();
  let failures: Streak[] = [];
  let [sum, peak, peakLength] = [0, 0, 0];
  const close = () => {
    if (peak >= bar) bursts.push(failures.slice(0, peakLength));
    [sum, peak, failures] = [0, 0, []];
    owners.clear();
  };
  for (const event of events) {
    const hasFailed = isStreak(event);
    if (hasFailed && failures.length > 0 && event.at - failures.at(-1)!.at > LONGEST_LULL) close();
    if (!hasFailed && failures.length === 0) continue;
    const weight = Math.log(inOutage[event.kind]! / event.usual);
    // A job that often fails is no witness for an outage by passing, nor against one by failing.
    if (!hasFailed) sum += Math.min(0, weight);
    else {
      failures.push(event);
      const owner = ownerOf(event);
      if (!owners.has(owner)) sum += Math.max(0, weight);
      owners.add(owner);
    }
    if (sum > peak) [peak, peakLength] = [sum, failures.length];
    // Without the second test, a large outage would take in the ordinary failures of the days after it.
    if (sum <= 0 || sum < peak - bar) close();
  }
  close();
  return bursts;
}

/** The times at which many jobs failed and few passed. `scope` is some of the `total` events. */
export const findFailureBursts = (scope: readonly Event[], total: number): Streak[][] =>
  SEVERITIES.flatMap(({ share, doubt }) => findStretches(scope, share, Math.log(barFor(total) * doubt)));

/** The chance that some k of n times, each spread evenly over a window, fall within this share of it. It errs high. */
const chanceOfBunch = (n: number, k: number, share: number) =>
  Math.exp(logFactorial(n) - logFactorial(k) - logFactorial(n - k) + (k - 1) * Math.log(share)) * k;

/** By an error's ID, the streaks that had it. */
function findStreaksWith(streaks: readonly Streak[]): Map<string, Streak[]> {
  const found = new Map<string, Streak[]>();
  for (const streak of streaks) {
    for (const { errorIds } of streak.runs) {
      for (const id of errorIds) {
        const own = found.get(id);
        if (!own) found.set(id, [streak]);
        else if (own.at(-1) !== streak) own.push(streak);
      }
    }
  }
  return found;
}

/** A streak from the run in which an error arrived. */
function arrivalOf(id: string, { series, usual, runs: all }: Streak): Streak {
  const runs = all.slice(all.findIndex(({ errorIds }) => errorIds.includes(id)));
  return { series, usual, kind: UNFAMILIAR, at: runs[0]!.at, runs };
}

/** The times at which one error struck several jobs, which it otherwise seldom does. Other jobs may pass meanwhile. */
export function findErrorBursts(streaks: readonly Streak[], span: number): Streak[][] {
  const errors = [...findStreaksWith(streaks)].filter(([id, own]) => own.length >= LEAST_BUNCH && !isUnexplained(id));
  return errors.flatMap(([id, withIt]) => {
    const own = withIt.map((streak) => arrivalOf(id, streak)).sort((a, b) => a.at - b.at);
    const bunches: Streak[][] = [];
    for (const streak of own) {
      if (streak.at - (bunches.at(-1)?.at(-1)!.at ?? -Infinity) > LONGEST_LULL) bunches.push([]);
      bunches.at(-1)!.push(streak);
    }
    return bunches.filter((bunch) => {
      const owners = bunch.length < LEAST_BUNCH ? 0 : distinct(bunch.map(ownerOf)).length;
      // Jobs that start on one schedule fail at the same minute whenever they fail on the same day.
      const share = Math.max(LONGEST_LULL, bunch.at(-1)!.at - bunch[0]!.at) / span;
      return owners >= LEAST_BUNCH && errors.length * chanceOfBunch(own.length, owners, share) < FALSE_ALARMS;
    });
  });
}
