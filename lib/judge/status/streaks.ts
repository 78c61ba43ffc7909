import { distinct, groupBy } from "@/lib/base/collections";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import type { HistoryRun } from "@/lib/domain/run/history";

/** One or two PRs can break a job by themselves. */
export const SEVERAL_PULLS = 3;
/** One PR can pass by chance, or by holding a fix that has not merged. */
const PULLS_TO_RECOVER = 2;

/** Each failure of a streak says this much as the next of why the job is red now. */
const FADING = 0.8;
/** So many of a series' latest passes show which errors it passes with. */
const PASSES_SEEN = 20;

export interface Streak {
  runs: number;
  since: number;
  lastAt: number;
  /** For a job that tests PRs, how many of them had its first error. */
  pulls: number | null;
  /** Those that explain it best come first. */
  errorIds: string[];
}

/** The streak that a series is in, or else the one that its latest passes ended. */
export interface Streaks {
  failing: Streak | null;
  recovery: { since: number; after: Streak } | null;
  /** Each time that a job was failing for several PRs and then recovered, oldest first. */
  ended?: Streak[];
}

/** Whether a run's PR has merged. */
export type MergeTester = (run: HistoryRun) => boolean;

const hasPassed = ({ outcome }: HistoryRun) => outcome === "passed";

function errorsOf(failures: readonly HistoryRun[]) {
  const sightings = failures.flatMap((run) => run.errorIds.map((id) => ({ id, run })));
  return [...groupBy(sightings, ({ id }) => id)].map(([id, own]) => ({
    id,
    firstAt: own[0]!.run.at,
    pulls: distinct(own.flatMap(({ run }) => run.pull ?? [])).length,
  }));
}

/** An error explains a streak by being in its runs, above all the latest, and not in the passes before it. */
function rankErrors(failures: readonly HistoryRun[], passes: readonly HistoryRun[]): string[] {
  const weights = new Map<string, number>();
  failures.toReversed().forEach(({ errorIds }, age) => {
    for (const id of errorIds) weights.set(id, (weights.get(id) ?? 0) + FADING ** age);
  });
  const passedWith = groupBy(
    passes.flatMap((run) => distinct(run.failures.flatMap(({ errorId, isFlaky }) => (isFlaky ? [] : errorId)))),
    (id) => id,
  );
  const scoreOf = (id: string) =>
    weights.get(id)! * (1 - (passedWith.get(id)?.length ?? 0) / Math.max(1, passes.length)) ** 2;
  return [...weights.keys()].sort((a, b) => scoreOf(b) - scoreOf(a));
}

function streakOf(failures: readonly HistoryRun[], passes: readonly HistoryRun[]): Streak | null {
  if (failures.length === 0) return null;
  const errorIds = rankErrors(failures, passes);
  return { runs: failures.length, since: failures[0]!.at, lastAt: failures.at(-1)!.at, pulls: null, errorIds };
}

/** `counted` are a branch's own passed and failed runs, oldest first. */
export function findBranchStreaks(counted: readonly HistoryRun[]): Streaks {
  const end = counted.findLastIndex((run) => !hasPassed(run)) + 1;
  const start = counted.findLastIndex((run, index) => index < end && hasPassed(run)) + 1;
  const streak = streakOf(counted.slice(start, end), counted.slice(0, start).filter(hasPassed).slice(-PASSES_SEEN));
  if (end === counted.length) return { failing: streak, recovery: null };
  return { failing: null, recovery: streak && { since: counted[end]!.at, after: streak } };
}

/** The failures of several PRs with one error. Those that nothing explains are not known to share a cause. */
function sharedStreakOf(failures: readonly HistoryRun[]): Streak | null {
  const shared = errorsOf(failures)
    .filter(({ id, pulls }) => pulls >= SEVERAL_PULLS && !isUnexplained(id))
    .sort((a, b) => b.pulls - a.pulls);
  if (shared.length === 0) return null;
  const since = Math.min(...shared.map(({ firstAt }) => firstAt));
  const runs = failures.filter(({ at }) => at >= since).length;
  return { runs, since, lastAt: failures.at(-1)!.at, pulls: shared[0]!.pulls, errorIds: shared.map(({ id }) => id) };
}

/** The same for a job's runs on PRs. It is failing once several PRs have had one error since its last pass, and recovers
 * once that error has stopped, by the passes of two PRs or of a merged one. */
export function findPullStreaks(counted: readonly HistoryRun[], hasMerged: MergeTester): Streaks {
  let recovery: Streaks["recovery"] = null;
  const ended: Streak[] = [];
  let failures: HistoryRun[] = [];
  let passes: HistoryRun[] = [];
  let pullsOfError = new Map<string, Set<number>>();
  const isShared = (id: string) => (pullsOfError.get(id)?.size ?? 0) >= SEVERAL_PULLS && !isUnexplained(id);
  let isFailing = false;
  let testsHit = new Set<string>();
  for (const run of counted) {
    if (!hasPassed(run)) {
      failures.push(run);
      for (const id of run.errorIds)
        if (run.pull !== null) pullsOfError.set(id, (pullsOfError.get(id) ?? new Set()).add(run.pull));
      if (run.errorIds.some(isShared)) {
        [isFailing, passes] = [true, []];
        testsHit = new Set(run.failures.flatMap(({ errorId, testId }) => (isShared(errorId) && testId) || []));
      }
      // A recovery is news only until the next failure.
      recovery = null;
      continue;
    }
    if (isFailing) {
      // A pass that skipped the error's tests says nothing of it.
      if (testsHit.size > 0 && ![...testsHit].some((id) => run.hasReached(id))) continue;
      passes.push(run);
      const pulls = distinct(passes.flatMap(({ id, pull, batch }) => pull ?? (batch.length > 0 ? batch : -id)));
      if (pulls.length < PULLS_TO_RECOVER && !hasMerged(run)) continue;
      recovery = { since: passes[0]!.at, after: sharedStreakOf(failures)! };
      ended.push(recovery.after);
    }
    if (failures.length > 0) [isFailing, failures, passes, pullsOfError] = [false, [], [], new Map()];
  }
  return { failing: isFailing ? sharedStreakOf(failures) : null, recovery, ended };
}
