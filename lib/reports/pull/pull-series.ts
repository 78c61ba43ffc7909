import { distinct, groupBy } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import { findFailuresByRun, type Failure } from "@/lib/db/failures";
import type { Job } from "@/lib/db/jobs";
import { findHistory, type StoredRun } from "@/lib/db/runs";
import { legOf } from "@/lib/domain/pull/revisions";
import { BRANCH, OWN, type Attempt } from "@/lib/domain/pull/trail";
import type { PullName } from "@/lib/domain/run/pull";
import { isCounted, isSameRepo, revisionKey, wasKnownBy } from "@/lib/domain/run/run";
import { byBranch } from "@/lib/domain/run/stretches";
import { testsPull } from "@/lib/domain/verdict/placement";

export interface Subject extends PullName {
  asOf?: number;
  /** From then on every run holds the PR's code, so none is evidence of how things go without it. */
  mergedAt?: number;
}

export type StoredAttempt = Attempt & { id: number };

/** Batches overlap, so one PR's bug can fail many. They share an owner, and so count once. */
const BATCHES = "batches";

/** A job's passed and failed runs in a range, as evidence about one PR: a series for each branch and leg. */
export async function findSeries(
  context: Context,
  job: Job,
  subject: Subject,
  range: { from: number; to: number },
): Promise<StoredAttempt[][]> {
  const failuresOf = await findFailuresByRun(job, range.from);
  const runs = (await findHistory(context, job, range.from)).filter(
    (run) => isCounted(run) && wasKnownBy(run, subject.asOf),
  );
  return [...byBranch(runs).values()]
    .flatMap((onBranch) => [...groupBy(onBranch, legOf).values()])
    .map((series) =>
      series
        .map((run) => {
          const owner = ownerOf(run, subject);
          if (run.at > range.to) return owner === OWN ? toAttempt(run, owner) : null;
          return owner === null ? null : toAttempt(run, owner, failuresOf.get(run.id));
        })
        .filter((attempt) => attempt !== null),
    );
}

/** `null` if the run may hold the PR's code beside other code, and so tells nothing about either. */
function ownerOf(run: StoredRun, subject: Subject): string | null {
  if (run.pull === subject.pull && isSameRepo(run.repo, subject.repo)) return OWN;
  if (testsPull(run, subject) || run.at >= (subject.mergedAt ?? Infinity)) return null;
  if (run.pull !== null) return `${run.repo?.toLowerCase()}#${run.pull}`;
  if (run.batch.length > 0) return BATCHES;
  return run.type === "presubmit" ? null : BRANCH;
}

const NO_ERRORS = { errors: [], survived: [] };

function errorsOf({ outcome }: StoredRun, failures: readonly Failure[]): Pick<Attempt, "errors" | "survived"> {
  const failedIt = ({ flaky }: Failure) => outcome === "failed" && !flaky;
  const idsOf = (some: Failure[]) => distinct(some.map(({ errorId }) => errorId));
  const errors = idsOf(failures.filter(failedIt));
  // A run that the error also failed has not got past it.
  const survived = idsOf(failures.filter((failure) => !failedIt(failure) && !errors.includes(failure.errorId)));
  return { errors, survived };
}

function toAttempt(run: StoredRun, owner: string, failures?: readonly Failure[]): StoredAttempt {
  const { id, at, outcome, commit } = run;
  const { errors, survived } = failures ? errorsOf(run, failures) : NO_ERRORS;
  const revision = run.pull === null ? revisionKey(run) : run.head;
  // Batches share an owner, so with a revision one batch's pass would look like the cure of another.
  return { id, at, outcome, commit, owner, errors, survived, revision: owner === BATCHES ? null : revision };
}
