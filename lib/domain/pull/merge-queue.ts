import type { Labels, Run } from "../run/run";
import { newestRevision } from "./revisions";

type PullRun = Pick<Run, "at" | "head" | "labels">;

/** The label of a merge queue's runs, whose head is a commit that the queue made, and no revision of their PR. */
export const IN_QUEUE = { merge_queue: "true" };

export const isQueued = ({ labels }: { labels?: Labels }): boolean => labels?.merge_queue === IN_QUEUE.merge_queue;

/** A PR's newest revision, and its runs, each of the queue's with the revision that was queued as its head. `runs` are
 * oldest first, and `told` is what GitHub last said, and when. */
export function withQueuedRevisions<Own extends PullRun>(runs: readonly Own[], told?: { head: string; at: number }) {
  const pushed = runs.filter((run) => !isQueued(run));
  const head = newestRevision(pushed, told);
  function revisionAt(time: number): string | null {
    const earlier = pushed.filter(({ at }) => at <= time);
    const then = newestRevision(earlier);
    // A force push can bring an older revision back, which only GitHub tells.
    return then === newestRevision(pushed) && earlier.some((run) => run.head === head) ? head : then;
  }
  return { head, runs: runs.map((run) => (isQueued(run) ? { ...run, head: revisionAt(run.at) } : run)) };
}
