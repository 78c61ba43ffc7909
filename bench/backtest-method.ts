import { readFileSync } from "node:fs";
import type { HistoryRun } from "@/lib/domain/run/history";
import { countOutcomes } from "@/lib/domain/run/run";
import { VERDICT_OF } from "@/lib/judge/verdict/answer";
import { median } from "@/lib/stats/durations";
import { findStretches } from "@/lib/stats/shifts";
import { inventRun, judgeRuns } from "./invented-runs";

/** The runs on each side of a split that are used to tell whether a call held. */
const SPAN = 30;
/** A call did not hold if the next runs failed at least this often, as a share of the rate before. */
const STILL_FAILING = 0.75;

export interface History {
  starts: number[];
  passed: ArrayLike<number | string>;
}

/** Whether a rule calls the job fixed, given its runs so far and the index of the first one after the change. */
export type Rule = (runs: readonly HistoryRun[], split: number) => boolean;

const verdictOn = (runs: readonly HistoryRun[], at: number) =>
  VERDICT_OF[judgeRuns([runs], { at }, undefined, true).answer];

/** The real judge, on a database that holds so many runs from before the change. */
export const flakeproofRule =
  (runsBefore = SPAN): Rule =>
  (runs, split) =>
    verdictOn(runs.slice(Math.max(0, split - runsBefore)), runs[split]!.at) === "improved";

export const greensInARow =
  (greens: number): Rule =>
  (runs, split) =>
    runs.length - split >= greens && runs.slice(-greens).every(({ outcome }) => outcome === "passed");

export const readHistories = (file: string): History[] =>
  readFileSync(file, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line) as History);

const runsOf = ({ starts, passed }: History): HistoryRun[] =>
  starts.map((start, id) => inventRun(start * 1000, { id, outcome: Number(passed[id]) ? "passed" : "failed" }));

/** Splits whole histories at every run that is more than 10 from a shift, and counts the changes that get credit or blame. */
export function withHindsight(histories: readonly History[], splitEvery = 1) {
  const verdicts = histories.map(runsOf).flatMap((runs) => {
    const shifts = findStretches(runs.map(({ outcome }) => outcome === "passed")).map(({ start }) => start);
    return runs
      .filter((_, split) => split % splitEvery === 0 && shifts.every((start) => Math.abs(start - split) > 10))
      .map(({ at }) => verdictOn(runs, at));
  });
  return {
    splits: verdicts.length,
    called: verdicts.filter((one) => one === "improved" || one === "regressed").length,
  };
}

const failuresIn = (runs: readonly HistoryRun[]) => countOutcomes(runs).failed;

/** After how many runs the rule first calls it fixed, when it is asked after each of them. */
function firstCall(rule: Rule, runs: readonly HistoryRun[], split: number): number | null {
  for (let looks = 1; looks <= SPAN; looks++) if (rule(runs.slice(0, split + looks), split)) return looks;
  return null;
}

/** Splits real histories where nothing is known to have been fixed, and counts how often a rule says that it was. */
export function backtest(histories: readonly History[], rule: Rule, splitEvery = 1) {
  const tally = { splits: 0, called: 0, didNotHold: 0 };
  const waits: number[] = [];
  for (const runs of histories.map(runsOf)) {
    for (let split = SPAN; split + 2 * SPAN <= runs.length; split += splitEvery) {
      const failedBefore = failuresIn(runs.slice(split - SPAN, split));
      // Nobody fixes a job that does not fail.
      if (failedBefore === 0) continue;
      tally.splits++;
      const looks = firstCall(rule, runs, split);
      if (looks !== null) {
        tally.called++;
        if (failuresIn(runs.slice(split + looks, split + looks + SPAN)) >= STILL_FAILING * failedBefore)
          tally.didNotHold++;
      }
      if (failedBefore < SPAN / 2) continue;
      const fixed = runs.map((run, index): HistoryRun => (index < split ? run : { ...run, outcome: "passed" }));
      waits.push(firstCall(rule, fixed, split) ?? Infinity);
    }
  }
  return { ...tally, plantedFixes: waits.length, medianWait: median(waits) };
}
