import type { Context } from "@/lib/config/context";
import type { PullAttempt, PullJob } from "@/lib/contracts/pulls";
import { findErrorTitles, findFailures } from "@/lib/db/failures";
import type { Job } from "@/lib/db/jobs";
import { findCheck } from "@/lib/db/pull-runs";
import { findHistory, findNewestRuns, type StoredRun } from "@/lib/db/runs";
import {
  blame,
  LATELY,
  NO_TRACE,
  sightingsNear,
  type Attempt,
  type Finding,
  type Sighting,
} from "@/lib/domain/pull/blame";
import { advise, findingInWords } from "@/lib/domain/pull/blame-words";
import { distinct, groupBy } from "@/lib/base/collections";
import { issueOf } from "@/lib/domain/failure/named";
import { testsPull } from "@/lib/domain/verdict/placement";
import type { PullName } from "@/lib/domain/run/pull";
import { isCounted, isSameRepo, wasKnownBy } from "@/lib/domain/run/run";
import { findHits, loadSpans } from "@/lib/history/hits";
import { jobsOf } from "../job/jobs";
import { reportRun } from "../job/runs";

const MAX_ATTEMPTS = 5000;
const MAX_ERRORS = 10;

interface Subject extends PullName {
  asOf?: number;
  /** From then on every run holds the PR's code, so none is evidence of how things go without it. */
  mergedAt?: number;
}

/** The PR's own runs, oldest first. A batch is left out, since its failure belongs to no one PR. */
export async function findAttempts(context: Context, { repo, pull, asOf }: Subject): Promise<StoredRun[]> {
  const runs = await findNewestRuns(context, { pull }, MAX_ATTEMPTS);
  return runs.filter((run) => isSameRepo(run.repo, repo) && wasKnownBy(run, asOf)).reverse();
}

/** Each job's attempts, with whose fault each failure is. `head` is the PR's newest revision. */
export async function describeJobs(
  context: Context,
  subject: Subject,
  jobs: readonly Job[],
  runs: StoredRun[],
  head: string | null,
) {
  const failed = runs.filter(({ outcome }) => outcome === "failed");
  const errorsOf = await findErrorsByRun({ runIds: failed.map(({ id }) => id) });
  const errorIds = distinct([...errorsOf.values()].flat());
  const isElsewhere = (run: StoredRun) =>
    !testsPull(run, subject) && wasKnownBy(run, subject.asOf) && run.at < (subject.mergedAt ?? Infinity);
  const range = { from: Math.max(0, (failed[0]?.at ?? 0) - 2 * LATELY), to: (failed.at(-1)?.at ?? 0) + LATELY };
  const sightings = await findSightings(context, errorIds, range, subject);
  const sightingsOf = (id: string) => sightings.get(id) ?? [];
  const titles = await findErrorTitles(errorIds);
  const { errors: named } = context.config;

  function diagnosisOf(failure: Attempt, finding: Finding): PullAttempt["diagnosis"] {
    // The least seen come first, since those are the ones that might be the PR's.
    const errors = failure.errors
      .filter((id) => id !== NO_TRACE)
      .map((id) => ({ id, title: titles.get(id)!, elsewhere: sightingsNear(failure, sightingsOf(id)).length }))
      .sort((a, b) => a.elsewhere - b.elsewhere || (a.title < b.title ? -1 : 1));
    return {
      cause: finding.cause,
      evidence: findingInWords(finding),
      errors: errors.slice(0, MAX_ERRORS).map((error) => ({ ...error, issue: issueOf(error.title, named) })),
      moreErrors: Math.max(0, errors.length - MAX_ERRORS),
    };
  }

  async function describeJob(job: Job, attempts: StoredRun[]): Promise<PullJob> {
    const newest = attempts.at(-1)!;
    const own = attempts.filter(isCounted).map((run) => ({ ...run, errors: errorsOf.get(run.id) ?? [] }));
    const failures = own.filter(({ outcome }) => outcome === "failed");
    const others = failures.length > 0 ? await findOthers(context, job, range.from, newest.branch, isElsewhere) : [];
    const judged = new Map(
      failures.map((failure) => [failure.id, [failure, blame(failure, { own, others, sightingsOf })] as const]),
    );
    const current = head === null || newest.head === null || newest.head === head;
    const check = await findCheck(attempts.map(({ id }) => id));
    const isAwaited = check.required ?? newest.outcome !== "passed";
    return {
      job: job.name,
      ...check,
      current,
      ...(current
        ? advise(newest.outcome, judged.get(newest.id)?.[1])
        : { advice: isAwaited ? "wait" : "none", adviceText: "It has not run on the newest revision." }),
      attempts: attempts.toReversed().map((run) => {
        const found = judged.get(run.id);
        return { ...reportRun(context, job.name, run), diagnosis: found ? diagnosisOf(...found) : null };
      }),
    };
  }

  const byJob = groupBy(runs, ({ jobId }) => jobId);
  return Promise.all(jobs.filter(({ id }) => byJob.has(id)).map((job) => describeJob(job, byJob.get(job.id)!)));
}

/** A flaky result failed no run, so it is not among a run's errors. */
async function findErrorsByRun(filter: Parameters<typeof findFailures>[0]): Promise<Map<number, string[]>> {
  const failures = (await findFailures(filter)).filter(({ flaky }) => !flaky);
  return new Map(
    [...groupBy(failures, ({ runId }) => runId)].map(([id, same]) => [
      id,
      distinct(same.map(({ errorId }) => errorId)),
    ]),
  );
}

async function findOthers(
  context: Context,
  job: Job,
  from: number,
  branch: string | null,
  isElsewhere: (run: StoredRun) => boolean,
) {
  const errorsOf = await findErrorsByRun({ jobId: job.id, from });
  return (await findHistory(context, job))
    .filter((run) => run.at >= from && isCounted(run) && (run.branch ?? branch) === (branch ?? run.branch))
    .filter(isElsewhere)
    .map(({ id, at, outcome, pull, head, commit }) => ({
      id,
      at,
      outcome,
      pull,
      head,
      commit,
      errors: errorsOf.get(id) ?? [],
    }));
}

/** From the ledgers, since a common error is in thousands of runs. */
async function findSightings(
  context: Context,
  errorIds: string[],
  range: { from: number; to: number },
  { repo, pull: own, asOf = Infinity, mergedAt = Infinity }: Subject,
): Promise<Map<string, Sighting[]>> {
  if (errorIds.length === 0) return new Map();
  const found = findHits(await loadSpans(context, await jobsOf(context, undefined), range), "error", errorIds).map(
    (hits) => {
      const sightings: Sighting[] = [];
      for (const { span, failures } of hits) {
        const { at: times, milliseconds, outcomes, batches, contexts, contextOf } = span.ledger;
        failures.forEach(({ place, pull, headPassed }, index) => {
          const at = times[place]!;
          const isOwn =
            (pull === own || batches[place]?.includes(own)) && isSameRepo(contexts[contextOf[place]!]!.repo, repo);
          // A batch whose PRs are not known may hold this one.
          if (batches[place]?.length === 0) return;
          if (isOwn || place === failures[index - 1]?.place || at >= mergedAt || at + milliseconds[place]! > asOf)
            return;
          sightings.push({ at, pull, isCleared: headPassed || outcomes[place] === "p" });
        });
      }
      return sightings;
    },
  );
  return new Map(errorIds.map((id, index) => [id, found[index]!]));
}
