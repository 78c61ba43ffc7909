import { distinct, getOrMake, groupBy } from "@/lib/base/collections";
import { isCounted, type Run } from "../run/run";

type PullRun = Pick<Run, "at" | "head" | "labels">;

/** A PR's newest revision. `runs` are oldest first, and `told` is what GitHub last said, and when. */
export function newestRevision(runs: readonly PullRun[], told?: { head: string; at: number }): string | null {
  // An old revision can be rerun at any time, so a revision's age is that of its first run.
  const heads = distinct(runs.flatMap(({ head }) => head ?? []));
  const last = heads.at(-1);
  if (!told) return last ?? null;
  // An upload may give a shortened hash.
  const toldHead = heads.find((head) => told.head.startsWith(head.toLowerCase())) ?? told.head;
  const wasPushedSince = last !== undefined && runs.find(({ head }) => head === last)!.at > told.at;
  return wasPushedSince ? last : toldHead;
}

/** The runs of a history share a few objects of labels. */
const legs = new WeakMap<Run["labels"], string>();

/** A matrix's legs share a job, and differ in their labels. */
export const legOf = ({ labels }: Pick<Run, "labels">): string =>
  getOrMake(legs, labels, () => JSON.stringify(Object.entries(labels).sort()));

/** The run that stands for each leg of a job, and whether it tested `head`. `runs` are the job's, oldest first. */
export function currentRuns<Own extends PullRun & Pick<Run, "outcome">>(runs: readonly Own[], head: string | null) {
  const isCurrent = (run: Own) => head === null || run.head === null || run.head === head;
  // A leg that ran on neither this revision nor the one before has left the matrix.
  const previous = newestRevision(runs.filter((run) => !isCurrent(run)));
  return [...groupBy(runs, legOf).values()].flatMap((leg) => {
    const run = leg.findLast(isCurrent) ?? leg.findLast((older) => older.head === previous);
    return run ? { run: failureBehind(run, leg) ?? run, current: isCurrent(run) } : [];
  });
}

/** A rerun that ended with no result says nothing new, so the failure of the same revision before it still stands. */
function failureBehind<Own extends PullRun & Pick<Run, "outcome">>(rerun: Own, leg: readonly Own[]): Own | undefined {
  if (rerun.outcome === "running" || rerun.head === null) return undefined;
  const counted = leg.findLast((run) => run.head === rerun.head && isCounted(run));
  return counted?.outcome === "failed" ? counted : undefined;
}
