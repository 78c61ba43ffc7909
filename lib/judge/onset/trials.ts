import { groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import type { HistoryRun, JobHistory } from "@/lib/domain/run/history";
import { splitLegs } from "@/lib/domain/run/legs";
import { oldestFirst } from "@/lib/domain/run/run";
import { isQuiet } from "../life/course";
import { counterOf, withTests } from "../verdict/counts-as";
import type { Tally } from "./onset";

/** Runs and merges count from this long before the first hit, until this long after. */
export const ONSET_REACH = 30 * DAY;

/** A run that had the error, or that was clean of it. */
export interface Trial {
  run: HistoryRun;
  job: string;
  /** Names its job and, in a matrix, its leg. */
  leg: string;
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

export const byBranch = (trials: readonly Trial[]) => [
  ...groupBy(trials, ({ repo, run }) => `${repo} ${run.branch}`).values(),
];
export const bySeries = (trials: readonly Trial[]) => [
  ...groupBy(trials, ({ leg, run }) => `${leg} ${run.branch}`).values(),
];

/** The runs that bear on how an error began, or on how it came back at `returnedAt`. `null` if none had it. */
export function findStretch(errorId: string, jobs: readonly JobHistory[], returnedAt: number | null): Stretch | null {
  const subject = withTests(
    { errorIds: [errorId], failures: [] },
    jobs.flatMap(({ runs }) => runs),
  );
  const all = jobs
    .flatMap((job) => splitLegs(job.runs).map(({ labels, runs }) => ({ ...job, runs, labels })))
    .flatMap(({ name, repo, runs, labels }) => {
      const leg = `${name} ${JSON.stringify(labels)}`;
      const countsAs = counterOf(subject, runs);
      return runs.flatMap((run): Trial[] => {
        const counted = countsAs(run);
        if (counted !== "hit" && counted !== "clean") return [];
        return [
          {
            run,
            job: name,
            leg,
            repo: (run.repo ?? repo)?.toLowerCase() ?? null,
            at: run.at,
            isHit: counted === "hit",
          },
        ];
      });
    })
    .sort((a, b) => a.at - b.at || oldestFirst(a.run, b.run));
  // An error that was absent for so long has begun anew, whether or not a fix is known.
  const times = all.flatMap(({ at, isHit }) => (isHit ? at : []));
  const back = Math.max(returnedAt ?? 0, times.findLast((at, i) => at - (times[i - 1] ?? at) > ONSET_REACH) ?? 0);
  const later = back === 0 ? null : afterAbsence(all, back);
  const trials = later ?? all;
  const hits = trials.filter(({ isHit }) => isHit);
  if (hits.length === 0) return null;
  // One PR's own fault may have the same words long before anyone else meets them.
  const { at } = hits.find(({ run }) => run.pull === null || run.pull !== hits[0]!.run.pull) ?? hits[0]!;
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
