import { groupBy } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import type { PullResult } from "@/lib/contracts/pulls";
import type { Job } from "@/lib/db/jobs";
import { checkFinder } from "@/lib/db/pull-runs";
import { findNewestRuns, type StoredRun } from "@/lib/db/runs";
import { ADVICE, ADVICE_OF, advise } from "@/lib/domain/pull/advice";
import { isQueued } from "@/lib/domain/pull/merge-queue";
import { legOf, currentRuns } from "@/lib/domain/pull/revisions";
import { isSameRepo, wasKnownBy } from "@/lib/domain/run/run";
import { stepInWords, type AdvisedJob, type AdvisedResult } from "@/lib/render/words/pull-words";
import { reportRun } from "../job/runs";
import { judgeFailures } from "./pull-blame";
import { withGates } from "./pull-gates";
import type { Subject } from "./pull-series";

const MAX_ATTEMPTS = 5000;

/** The PR's own runs, oldest first. A batch is left out, since its failure belongs to no one PR. */
export async function findAttempts(context: Context, { repo, pull, asOf }: Subject): Promise<StoredRun[]> {
  const runs = await findNewestRuns(context, { pull }, MAX_ATTEMPTS);
  return runs.filter((run) => isSameRepo(run.repo, repo) && wasKnownBy(run, asOf)).reverse();
}

const blocksNothing = ({ advice, required }: PullResult) => advice === "none" || required === false;

/** Each job's attempts, with whose fault each failure is. `head` is the PR's newest revision. */
export async function describeJobs(
  context: Context,
  subject: Subject,
  jobs: readonly Job[],
  runs: StoredRun[],
  head: string | null,
): Promise<AdvisedJob[]> {
  const judged = await withGates(context, subject, await judgeFailures(context, subject, runs), runs);
  const hasHeadRun = head === null || runs.some((run) => run.head === null || run.head === head);
  const findCheck = await checkFinder(runs.map(({ id }) => id));
  // A rerun of a merge queue's run does not put its PR back in the queue, so its command is not offered.
  const checkOf = (some: readonly StoredRun[]) => findCheck(some.flatMap((run) => (isQueued(run) ? [] : run.id)));

  function describeJob(job: Job, attempts: StoredRun[]): AdvisedJob {
    const check = checkOf(attempts);
    const describeRun = (run: StoredRun) => ({
      ...reportRun(context, job.name, run),
      diagnosis: judged.get(run.id)?.diagnosis ?? null,
    });
    function describeResult({ run: last, current }: { run: StoredRun; current: boolean }): AdvisedResult {
      const standing = judged.get(last.id)?.findStanding();
      const run = attempts.find(({ id }) => id === standing) ?? last;
      const own = checkOf(attempts.filter((other) => legOf(other) === legOf(run)));
      // Some jobs run only when certain files change, so one that passed and is not required may never run again.
      const isAwaited = !isQueued(run) && (!hasHeadRun || (own.required ?? run.outcome !== "passed"));
      const ifOlder = isAwaited ? "wait-for-revision" : "may-not-run";
      const advised = current ? advise(run.outcome, judged.get(run.id)?.blame) : ifOlder;
      const step = isQueued(run) && ADVICE_OF[advised] === "rerun" ? "queue-again" : advised;
      return { current, step, ...stepInWords(step), ...own, run: describeRun(run) };
    }
    // A try in the queue is no revision, and must not pass for the one before the newest.
    const latest = [...groupBy(attempts, isQueued).values()].flatMap((own) => currentRuns(own, head));
    const results = latest
      .map(describeResult)
      .sort(
        (a, b) =>
          Number(blocksNothing(a)) - Number(blocksNothing(b)) ||
          ADVICE.indexOf(a.advice) - ADVICE.indexOf(b.advice) ||
          Number(b.current) - Number(a.current),
      );
    const { required } = results[0] ?? check;
    return { job: job.name, ...check, required, results, attempts: attempts.toReversed().map(describeRun) };
  }

  const byJob = groupBy(runs, ({ jobId }) => jobId);
  return jobs.filter(({ id }) => byJob.has(id)).map((job) => describeJob(job, byJob.get(job.id)!));
}
