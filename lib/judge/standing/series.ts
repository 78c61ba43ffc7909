import { distinct, groupBy } from "@/lib/base/collections";
import type { HistoryRun, JobHistory } from "@/lib/domain/run/history";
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

/** A label makes legs if one of its values comes back after another. One that never repeats, or that only moves on, such
 * as a version under test, does not. */
function findLegKeys(runs: readonly HistoryRun[]): string[] {
  const keys = distinct(distinct(runs.map(({ labels }) => labels)).flatMap(Object.keys));
  return keys.sort().filter((key) => {
    const values = runs.map(({ labels }) => labels[key]).filter((value) => value !== undefined);
    const turns = values.filter((value, index) => value !== values[index - 1]);
    return distinct(turns).length < turns.length;
  });
}

export function seriesOf({ name: job, repo, runs: all }: JobHistory): Series[] {
  return [...groupBy(all, ({ branch }) => branch)].flatMap(([branch, onBranch]) => {
    const own = onBranch.filter((run) => !isOnPull(run));
    const runs = own.length > 0 ? own : onBranch;
    const keys = findLegKeys(runs);
    const legOf = ({ labels }: HistoryRun) =>
      keys.flatMap((key) => (Object.hasOwn(labels, key) ? [[key, labels[key]!] as const] : []));
    const legs = keys.length > 0 ? [...groupBy(runs, (run) => JSON.stringify(legOf(run))).values()] : [runs];
    return legs.map((leg) => {
      const newest = leg.at(-1)!;
      return {
        job,
        branch,
        labels: Object.fromEntries(legOf(newest)),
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
  rankOf(a) - rankOf(b) || byNumbers(b ?? "", a ?? "");
