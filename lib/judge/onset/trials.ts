import { groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import type { HistoryRun, JobHistory } from "@/lib/domain/run/history";
import { splitLegs } from "@/lib/domain/run/legs";
import { oldestFirst } from "@/lib/domain/run/run";
import { isQuiet } from "../life/error-in-series";
import { counterOf, withTests } from "../verdict/counts-as";
import type { Tally } from "./onset";

/** Runs and merges count from this long before the first hit, until this long after. */
const ONSET_REACH = 30 * DAY;

/** A run that had the error, or that was clean of it. */
export interface Trial {
  run: HistoryRun;
  job: string;
  /** Names its job and, in a matrix, its leg. */
  leg: string;
  /** These name its repo and branch, and its leg on that branch. */
  branchKey: string;
  seriesKey: string;
  /** In lower case. */
  repo: string | null;
  at: number;
  isHit: boolean;
}

export interface Stretch {
  from: number;
  /** Oldest first. At least one is a hit. */
  trials: Trial[];
  isReturn: boolean;
}

export function tally(trials: readonly Trial[]): Tally {
  const hits = trials.reduce((count, { isHit }) => count + Number(isHit), 0);
  return { hits, clean: trials.length - hits };
}

export const byBranch = (trials: readonly Trial[]) => [...groupBy(trials, ({ branchKey }) => branchKey).values()];
export const bySeries = (trials: readonly Trial[]) => [...groupBy(trials, ({ seriesKey }) => seriesKey).values()];

/** An error that was absent for longer than the reach has begun anew, whether or not a fix is known. 0 if it has not. */
function lastReturn(hits: readonly { at: number }[], returnedAt: number | null): number {
  const times = new Float64Array(hits.map(({ at }) => at)).sort();
  return Math.max(returnedAt ?? 0, times.findLast((at, index) => at - (times[index - 1] ?? at) > ONSET_REACH) ?? 0);
}

/** A run that had the error, as much of it as tells when that began. */
export type Hit = Pick<HistoryRun, "at" | "buildId" | "pull">;

/** One PR's own fault may have the same words long before anyone else meets them. */
function firstShared(hits: readonly Hit[]): Hit {
  const oldest = (runs: readonly Hit[]) => runs.reduce((a, b) => (oldestFirst(a, b) > 0 ? b : a));
  const first = oldest(hits);
  const shared = hits.filter(({ pull }) => pull === null || pull !== first.pull);
  return shared.length > 0 ? oldest(shared) : first;
}

/** The time in which `findStretch` needs the runs without the error, besides those that had it. */
export function reachOf(hits: readonly Hit[], returnedAt: number | null): { from: number; to: number } {
  if (hits.length === 0 || lastReturn(hits, returnedAt) > 0) return { from: 0, to: Infinity };
  const { at } = firstShared(hits);
  return { from: at - ONSET_REACH, to: at + ONSET_REACH };
}

/** The runs that bear on how an error began, or on how it came back at `returnedAt`. `null` if none had it. */
export function findStretch(errorId: string, jobs: readonly JobHistory[], returnedAt: number | null): Stretch | null {
  const subject = withTests(
    { errorIds: [errorId], failures: [] },
    jobs.flatMap(({ runs }) => runs),
  );
  const all: Trial[] = [];
  for (const { name: job, repo: ofJob, runs: ofAllLegs } of jobs) {
    for (const { labels, runs } of splitLegs(ofAllLegs)) {
      const [leg, countsAs] = [`${job} ${JSON.stringify(labels)}`, counterOf(subject, runs)];
      for (const own of groupBy(runs, ({ branch }) => branch).values()) {
        const seriesKey = `${leg} ${own[0]!.branch}`;
        for (const [named, ofRepo] of groupBy(own, (run) => run.repo ?? ofJob)) {
          const repo = named?.toLowerCase() ?? null;
          const branchKey = `${repo} ${own[0]!.branch}`;
          for (const run of ofRepo) {
            const counted = countsAs(run);
            if (counted === "hit" || counted === "clean")
              all.push({ run, job, leg, repo, branchKey, seriesKey, at: run.at, isHit: counted === "hit" });
          }
        }
      }
    }
  }
  all.sort((a, b) => a.at - b.at || oldestFirst(a.run, b.run));

  const back = lastReturn(
    all.filter(({ isHit }) => isHit),
    returnedAt,
  );
  const later = back === 0 ? null : afterAbsence(all, back);
  const trials = later ?? all;
  const hits = trials.filter(({ isHit }) => isHit);
  if (hits.length === 0) return null;
  const { at } = firstShared(hits.map(({ run }) => run));
  const from = Math.max(at - ONSET_REACH, later?.[0]?.at ?? 0);
  const within = trials.filter((trial) => trial.at >= from && trial.at <= at + ONSET_REACH);
  const legsHit = new Set(within.flatMap(({ leg, isHit }) => (isHit ? leg : [])));
  return { from, trials: within.filter(({ leg }) => legsHit.has(leg)), isReturn: later !== null };
}

/** The runs since the error left the branch to which it came back, less those of branches that it never left. `null` if it
 * was not away for even one run. */
function afterAbsence(all: readonly Trial[], returnedAt: number): Trial[] | null {
  const back = all.find(({ at, isHit }) => isHit && at >= returnedAt);
  if (!back) return null;
  const absences = byBranch(all).map((own) => {
    const last = own.findLastIndex(({ at, isHit }) => isHit && at < back.at);
    return last < 0 || own[last + 1]?.isHit === false ? own.slice(last + 1) : [];
  });
  const kept = new Set(absences.flat());
  const first = absences.find((own) => own.includes(back))?.[0];
  return first && first !== back ? all.filter((trial) => kept.has(trial) && trial.at >= first.at) : null;
}

/** Whether so many clean runs after these would seldom come by chance. */
export function isSilence(during: readonly Trial[], after: readonly Trial[]): boolean {
  const [first, last] = [during.find(({ isHit }) => isHit), during.findLast(({ isHit }) => isHit)];
  if (!first || !last || after.some(({ isHit }) => isHit)) return false;
  const later = groupBy(after, ({ leg }) => leg);
  const between = during.filter(({ at }) => at >= first.at && at <= last.at);
  return isQuiet(
    [...groupBy(between, ({ leg }) => leg)].map(([leg, own]) => ({
      ...{ hits: tally(own).hits, runs: own.length, cleanRuns: later.get(leg)?.length ?? 0 },
      hadLast: leg === last.leg,
    })),
  );
}

/** Leaves out the runs since the error ended, by a fix or by itself. They would make any cause look like a rare flake. */
export function whileItLasted(trials: readonly Trial[], fixedAt: readonly number[]): Trial[] {
  const second = trials.filter(({ isHit }) => isHit)[1]?.at ?? Infinity;
  const end = Math.min(...fixedAt.filter((at) => at > second));
  const unfixed = trials.filter(({ at }) => at < end);
  const cut = unfixed.findLastIndex(({ isHit }) => isHit) + 1;
  return isSilence(unfixed.slice(0, cut), unfixed.slice(cut)) ? unfixed.slice(0, cut) : unfixed;
}
