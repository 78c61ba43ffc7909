import type { Labels, Run } from "../run/run";
import { newestRevision } from "./revisions";

type PullRun = Pick<Run, "at" | "head" | "labels">;

/** The label of a merge queue's runs, whose head is a commit that the queue made, and no revision of their PR. */
export const IN_QUEUE = { merge_queue: "true" };

export const isQueued = ({ labels }: { labels?: Labels }): boolean => labels?.merge_queue === IN_QUEUE.merge_queue;

/** A PR's newest revision, and its runs. Those of its last try in the queue get the revision that was queued as their
 * head, so that only they can be current. `runs` are oldest first, and `told` is what GitHub last said, and when. */
export function withQueuedRevisions<Own extends PullRun>(runs: readonly Own[], told?: { head: string; at: number }) {
  const pushed = runs.filter((run) => !isQueued(run));
  const head = newestRevision(pushed, told);
  const lastTry = newestRevision(runs.filter(isQueued));
  function revisionOf(run: Own): string | null {
    if (pushed.length === 0) return null;
    const earlier = pushed.filter(({ at }) => at <= run.at);
    if (earlier.length === 0) return run.head;
    const then = newestRevision(earlier);
    // A force push can bring an older revision back, which only GitHub tells.
    return then === newestRevision(pushed) && earlier.some((one) => one.head === head) ? head : then;
  }
  const isInLastTry = (run: Own) => isQueued(run) && run.head === lastTry;
  return { head, runs: runs.map((run) => (isInLastTry(run) ? { ...run, head: revisionOf(run) } : run)) };
}
