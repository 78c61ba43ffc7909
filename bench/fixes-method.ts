import { HOUR } from "@/lib/base/time";
import type { HistoryRun } from "@/lib/domain/run/history";
import { findSuccessions, rootsOf } from "@/lib/judge/life/edits";
import { median } from "@/lib/stats/durations";
import { seededRandom } from "../tests/support/random";
import { inventRun, judgeRuns, withTest } from "./invented-runs";

const RUNS_A_SIDE = 30;
/** Something else mends the error after this many runs, in the ways that have that. */
const LATER = 15;
const ERROR = "error";
const MOVED = "error at another line";

const DIED = { outcome: "failed", failures: [{ errorId: "set-up", testId: null, isFlaky: false }] } as const;

/** What a run after the fix has. `hits` is drawn at the error's rate, and `chance` is a further draw. */
type Fate = (draw: { hits: boolean; place: number; chance: number }) => Partial<HistoryRun>;

const asEver: Fate = ({ hits }) => withTest(hits ? ERROR : null);
const mendedLater: Fate = (draw) => (draw.place < LATER ? asEver(draw) : withTest(null));

export const FAILED_FIXES = {
  "changed nothing": asEver,
  "moved the assertion": ({ hits }) => withTest(hits ? MOVED : null),
  "reworded the message": ({ hits }) => withTest(hits ? "reworded" : null),
  "broke set-up in nine runs of ten": (draw) => (draw.chance < 0.9 ? DIED : asEver(draw)),
  "skipped the test": () => ({ ...withTest(null), hasReached: () => false }),
  "was followed by something that did work": mendedLater,
  "was followed by a second, declared fix": mendedLater,
  "held for 15 runs": (draw) => (draw.place < LATER ? withTest(null) : asEver(draw)),
  "never reached the release branch": () => withTest(null),
} satisfies Record<string, Fate>;

type Way = keyof typeof FAILED_FIXES;

/** Files failures as ingest/derive/follow-edits.ts does. */
function followingEdits(runs: readonly HistoryRun[]): HistoryRun[] {
  const failures = runs.flatMap(({ at, errorIds }) =>
    errorIds.map((errorId) => ({ errorId, testId: "test", branch: "main", pull: null, at })),
  );
  const roots = rootsOf(findSuccessions(failures).filter(([, later]) => later === MOVED));
  return runs.map((run) => (roots.has(run.errorIds[0]!) ? { ...run, ...withTest(ERROR) } : run));
}

/** After how many runs the error is first called gone on every branch, when that is asked after each of them. */
function firstGone(random: () => number, fate: Fate, way?: Way): number | null {
  const rate = 0.2 + 0.7 * random();
  const runsOn = (branch: string, own: Fate) =>
    Array.from({ length: 2 * RUNS_A_SIDE }, (_, index) => {
      const draw = { hits: random() < rate, place: index - RUNS_A_SIDE, chance: random() };
      const fields = { type: "postsubmit", repo: "acme/widget", branch } as const;
      return inventRun((index + 1) * HOUR, { ...fields, ...(draw.place < 0 ? asEver : own)(draw) });
    });
  const jobs = [runsOn("main", fate), ...(way === "never reached the release branch" ? [runsOn("1.0", asEver)] : [])];
  const startOf = (place: number) => (RUNS_A_SIDE + place + 0.5) * HOUR;
  const second = { id: "second", title: "A second fix", at: startOf(LATER) };
  // Until a fix that held for a while has failed, "gone" is true.
  const failedAt = jobs[0]!.findIndex(({ outcome }, index) => index >= RUNS_A_SIDE && outcome === "failed");
  const firstLook = way !== "held for 15 runs" ? 1 : failedAt < 0 ? Infinity : failedAt - RUNS_A_SIDE + 1;
  for (let looks = firstLook; looks <= RUNS_A_SIDE; looks++) {
    const otherChanges = way === "was followed by a second, declared fix" && looks > LATER ? [second] : [];
    const { answer, branches } = judgeRuns(
      jobs.map((runs) => followingEdits(runs.slice(0, RUNS_A_SIDE + looks))),
      { at: startOf(0), repo: "acme/widget", branch: "main", otherChanges },
      ERROR,
      true,
    );
    if (answer === "gone" && branches.every(({ state }) => state === "gone")) return looks;
  }
  return null;
}

/** Invents an error that is in 20 to 90% of 30 runs, and a fix for it, so many times for each way in which one can fail,
 * and as often for one that works. */
export function simulateFixes(trials: number) {
  const random = seededRandom(1);
  const waitsOf = (fate: Fate, way?: Way) =>
    Array.from({ length: trials }, () => firstGone(random, fate, way)).filter((looks) => looks !== null);
  const failed = (Object.keys(FAILED_FIXES) as Way[]).map((way) => ({
    way,
    calledGone: waitsOf(FAILED_FIXES[way], way).length / trials,
  }));
  const waits = waitsOf(() => withTest(null));
  return { failed, proven: waits.length / trials, medianWait: median(waits) };
}
