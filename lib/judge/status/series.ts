import { groupBy } from "@/lib/base/collections";
import type { HistoryRun, JobHistory } from "@/lib/domain/run/history";
import { splitLegs } from "@/lib/domain/run/legs";
import type { Labels } from "@/lib/domain/run/run";
import { TRUNKS } from "@/lib/domain/run/stretches";

/** What tells a series from every other. */
export interface SeriesName {
  job: string;
  branch: string | null;
  /** Those that tell a matrix's legs apart. */
  labels: Labels;
}

/** A job's runs on one branch with one set of labels: the branch's own runs or, if there are none, those of its PRs. */
export interface Series extends SeriesName {
  repo: string | null;
  isOfPulls: boolean;
  /** Oldest first. There is at least one. */
  runs: readonly HistoryRun[];
}

const isOnPull = ({ pull, batch, type }: HistoryRun) => pull !== null || batch.length > 0 || type === "presubmit";

export function seriesOf({ name: job, repo, runs: all }: JobHistory): Series[] {
  return [...groupBy(all, ({ branch }) => branch)].flatMap(([branch, onBranch]) => {
    const own = onBranch.filter((run) => !isOnPull(run));
    const runs = own.length > 0 ? own : onBranch;
    return splitLegs(runs).map(({ labels, runs: leg }) => {
      const newest = leg.at(-1)!;
      return {
        job,
        branch,
        labels,
        repo: newest.repo ?? repo,
        isOfPulls: own.length === 0,
        runs: leg,
      };
    });
  });
}

/** Tells the runs of one series among those of its job. */
export const isInSeries =
  ({ branch, labels, isOfPulls }: Omit<Series, "runs">) =>
  (run: HistoryRun): boolean =>
    run.branch === branch &&
    isOnPull(run) === isOfPulls &&
    Object.entries(labels).every(([key, value]) => run.labels[key] === value);

/** A branch's name holds no space. */
export const keyOfBranch = ({ job, branch }: Omit<SeriesName, "labels">): string => `${branch ?? ""} ${job}`;

export const keyOfSeries = (name: SeriesName): string =>
  Object.keys(name.labels).length > 0 ? `${keyOfBranch(name)} ${JSON.stringify(name.labels)}` : keyOfBranch(name);

const byNumbers = new Intl.Collator("en", { numeric: true }).compare;
const rankOf = (branch: string | null) => (branch === null ? 2 : TRUNKS.includes(branch) ? 0 : 1);

/** The trunk, then the newest release first, then the runs that name no branch. */
export const branchOrder = (a: string | null, b: string | null): number =>
  a === b ? 0 : rankOf(a) - rankOf(b) || byNumbers(b ?? "", a ?? "");
