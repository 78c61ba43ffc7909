import { distinct } from "@/lib/base/collections";
import { DEFAULT_WINDOW } from "@/lib/base/time";
import type { JobHistory } from "@/lib/domain/run/history";
import { countOutcomes, isCounted, type Result } from "@/lib/domain/run/run";
import type { Counts } from "@/lib/stats/counts";
import { silentAfter } from "../silence";
import { isProwPeriodic } from "../verdict/choose-series";
import { isInOutage, judgeRate, type DeclaredOutage, type RateJudgement } from "./rate";
import { seriesOf, type Series } from "./series";
import { findBranchStreaks, findPullStreaks, SEVERAL_PULLS, type MergeTester, type Streaks } from "./streaks";

/** A job flaps if so many streaks of failures ended within so many of its latest runs. */
const FLAPPING = { streaks: 3, runs: 20 };

/** How one series stands. Nothing in it depends on the clock: `statusesAt` applies that. */
export interface SeriesJudgement extends Omit<Series, "runs">, Streaks, Counts {
  firstAt: number;
  lastAt: number;
  lastPassAt: number | null;
  /** From then on it has been silent for longer than its own pace explains. */
  silentAfter: number;
  /** The branch on which the job went on after this one's last run. */
  movedTo: string | null;
  /** It has left this branch for certain, however lately it ran here. */
  hasMoved: boolean;
  /** Its branch was renamed, and its runs are those of the series under the new name. */
  isFormerName: boolean;
  /** The last run that passed or failed, or else the last. */
  latestRunId: number;
  /** The runs since the last that passed or failed, oldest first. */
  tail: { id: number; at: number; result: Result | null }[];
  /** It fails and passes by turns so often that one failure is no news. */
  isFlapping: boolean;
  /** Several PRs have failed since its last pass, whether or not they share an error. */
  isInDoubt: boolean;
}

export interface JobJudgement {
  series: SeriesJudgement[];
  rate: RateJudgement;
}

export interface JobCase {
  job: JobHistory;
  target: number;
  outages: readonly DeclaredOutage[];
  hasMerged: MergeTester;
}

/** Is each of a job's series failing, without results or stopped, and is the job reliable? */
export function judgeJob({ job, target, outages, hasMerged }: JobCase): JobJudgement {
  const all = seriesOf(job);
  const from = (job.runs.at(-1)?.at ?? 0) - DEFAULT_WINDOW;
  const scheduled =
    job.type === "periodic" && job.runs.some(isProwPeriodic) ? all.filter(({ isOfPulls }) => !isOfPulls) : [];
  const lastStart = Math.max(0, ...scheduled.map(({ branch }) => job.runs.find((run) => run.branch === branch)!.at));
  const newestBranch = scheduled.toSorted((a, b) => a.runs.at(-1)!.at - b.runs.at(-1)!.at).at(-1)?.branch ?? null;

  function judgeSeries(series: Series): SeriesJudgement {
    const { runs, ...name } = series;
    const counted = runs.filter(isCounted);
    const [first, last] = [runs[0]!, runs.at(-1)!];
    const isScheduled = scheduled.includes(series);
    // A periodic that has just moved here keeps the pace that it had on the branch before.
    const earlier = isScheduled
      ? scheduled.flatMap((other) =>
          other.branch !== name.branch && other.runs.at(-1)!.at < first.at ? other.runs : [],
        )
      : [];
    const { passed, failed } = countOutcomes(counted.filter((run) => run.at >= from && !isInOutage(run, outages)));
    const sincePass = counted.slice(counted.findLastIndex(({ outcome }) => outcome === "passed") + 1);
    const latest = counted.slice(-FLAPPING.runs);
    const ends = latest.filter(({ outcome }, index) => outcome === "passed" && latest[index - 1]?.outcome === "failed");
    return {
      ...{ ...name, passed, failed, firstAt: first.at, lastAt: last.at, isFormerName: false },
      lastPassAt: counted.findLast(({ outcome }) => outcome === "passed")?.at ?? null,
      latestRunId: (counted.at(-1) ?? last).id,
      ...(name.isOfPulls ? findPullStreaks(counted, hasMerged) : findBranchStreaks(counted)),
      silentAfter: silentAfter(name.isOfPulls ? "presubmit" : (last.type ?? job.type), [
        ...earlier.sort((a, b) => a.at - b.at),
        ...runs,
      ]),
      movedTo: isScheduled && newestBranch !== name.branch ? newestBranch : null,
      // A periodic that alternates between two branches has moved from neither.
      hasMoved: isScheduled && runs.length > 1 && last.at < lastStart,
      tail: runs.slice(runs.findLastIndex(isCounted) + 1).map(({ id, at, outcome }) => ({
        id,
        at,
        result: outcome === "running" || outcome === "lost" ? null : outcome,
      })),
      isInDoubt: distinct(sincePass.flatMap(({ pull }) => pull ?? [])).length >= SEVERAL_PULLS,
      isFlapping: ends.length >= FLAPPING.streaks,
    };
  }

  const series = all.map(judgeSeries);
  return {
    series: [...series, ...formerBranchOf(job, series)],
    rate: judgeRate(job.runs, { from }, { target, outages, mayLookBack: true }),
  };
}

/** What is left under the former name of a renamed branch: only the word of where the job went. */
function formerBranchOf({ renaming, runs }: JobHistory, series: readonly SeriesJudgement[]): SeriesJudgement[] {
  const last = runs.findLast(({ id }) => id === renaming?.lastRunId);
  const now = series.find(({ branch }) => branch === renaming?.to);
  if (!renaming || !last || !now) return [];
  const nothing = { failing: null, recovery: null, passed: 0, failed: 0, tail: [], labels: {} };
  return [
    {
      ...now,
      ...nothing,
      branch: renaming.from,
      movedTo: renaming.to,
      hasMoved: true,
      isFormerName: true,
      lastAt: last.at,
      latestRunId: last.id,
    },
  ];
}
