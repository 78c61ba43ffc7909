import { issueFinder } from "@/lib/answers/error-issues";
import { findOutages } from "@/lib/answers/outages";
import { findStatuses } from "@/lib/answers/statuses";
import { distinct, getOrMake, groupBy } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import type { PullAttempt } from "@/lib/contracts/pulls";
import { findErrorTitles, findFailures, findMessages, type Failure } from "@/lib/db/failures";
import type { StoredRun } from "@/lib/db/runs";
import { isCompilerError } from "@/lib/domain/failure/compiler";
import { isEvictionError } from "@/lib/domain/failure/endings";
import { blame, type Blame } from "@/lib/domain/pull/blame";
import { endsOnConflict } from "@/lib/domain/pull/conflict";
import { hasFailed, seriesIndexOf } from "@/lib/domain/pull/counted-runs";
import { followError, type ErrorHistory } from "@/lib/domain/pull/error-history";
import { standingFailure } from "@/lib/domain/pull/standing";
import { LATELY } from "@/lib/domain/pull/streak";
import { firstAtLeast } from "@/lib/domain/run/presence";
import { loadHistory, type Hits } from "@/lib/history";
import { blameInWords, findingInWords } from "@/lib/render/words/blame-words";
import { notYouInWords } from "@/lib/render/words/onset-words";
import { jobsOf } from "../job/jobs";
import { findClearingOnsets, isOthers } from "./clearing-onsets";
import { findSeries, type StoredCountedRun, type Subject } from "./pull-series";

const MAX_ERRORS = 10;
/** An error can be in hundreds of jobs. Besides the PR's own, only this many are read. */
const MAX_OTHER_JOBS = 12;
/** How much is read from before the time that counts, since a streak is held against what led up to it. */
const LEAD_UP = { span: LATELY, runs: 200 };
const WHOLE_LEAD_UP = { span: Infinity, runs: Infinity };

export interface Judged {
  blame: Blame;
  diagnosis: NonNullable<PullAttempt["diagnosis"]>;
  /** The ID of the run whose advice holds after this one: its own, unless it fell short of an earlier failure. */
  findStanding(): number;
}

/** Whose fault each of a PR's failed runs is, by the run's ID. `runs` are oldest first. */
export async function judgeFailures(
  context: Context,
  subject: Subject,
  runs: readonly StoredRun[],
  leadUp = LEAD_UP,
): Promise<Map<number, Judged>> {
  const failed = runs.filter(({ outcome }) => outcome === "failed");
  if (failed.length === 0) return new Map();
  const lately = { from: Math.max(0, failed[0]!.at - LATELY), to: failed.at(-1)!.at + LATELY };
  const range = { ...lately, from: Math.max(0, lately.from - leadUp.span) };
  const past = { moment: lately.from, length: 0, runs: leadUp.runs };
  const failures = await findFailures({ runIds: failed.map(({ id }) => id) });
  const errorIds = distinct(failures.map(({ errorId }) => errorId));
  const titles = await findErrorTitles(errorIds);
  const issueOf = await issueFinder(context);
  const jobs = await jobsOf(context, undefined);
  const { mergedAt = Infinity, asOf } = subject;
  const beforeMerge = await loadHistory(context, jobs, { ...lately, to: Math.min(lately.to, mergedAt - 1), asOf });
  const elsewhere = beforeMerge.findHits(errorIds, subject);

  const ownJobs = new Set(failed.map(({ jobId }) => jobId));
  const ownNames = jobs.filter(({ id }) => ownJobs.has(id)).map(({ name }) => name);
  const wanted = new Set([...ownNames, ...nearestJobs(elsewhere.flat(), ownNames, failed.at(-1)!.at)]);
  const read = jobs.filter(({ name }) => wanted.has(name));
  const history = await loadHistory(context, read, { from: range.from }, [...ownJobs]);
  const outages = await findOutages(context, Infinity, asOf);
  const inOutages = new Set(outages.flatMap((outage) => outage.failures.map(({ runId }) => runId)));
  const statuses = await findStatuses(context, read, asOf);
  const withErrors = new Set(history.findRunsWithErrors(errorIds).flatMap((own) => own.map(({ runId }) => runId)));
  const all = read.flatMap((job, index) =>
    findSeries(history.ofJob(job, past), subject, range, { inOutages, withErrors }, statuses[index]!.series),
  );
  const conflicts = await findConflicts(failures);
  const followed = new Map<string, ErrorHistory>();
  const historyOf = (id: string) => getOrMake(followed, id, () => followError(id, all));
  const isCompilers = (id: string) => isCompilerError(titles.get(id) ?? "");
  const isEviction = (id: string) => isEvictionError(titles.get(id) ?? "");

  const blamed = all.flatMap((home) => {
    const { own } = seriesIndexOf(home);
    return own.filter(hasFailed).map((failure) => {
      const isConflict = (id: string) => conflicts.get(failure.id) === id;
      return { failure, own, found: blame(failure, { home, historyOf, isCompilers, isEviction, isConflict }) };
    });
  });
  const shown = blamed.flatMap(({ found }) => found.errors.slice(0, MAX_ERRORS));
  // A breakage that is told by its length and its first day may have begun before the runs that were read.
  const mayBeCut = shown.some(({ finding }) => finding.cause === "broken-for-everyone" && finding.since < lately.from);
  if (mayBeCut && leadUp !== WHOLE_LEAD_UP) return judgeFailures(context, subject, runs, WHOLE_LEAD_UP);
  const onsets = await findClearingOnsets(context, subject, shown);

  function diagnose(failure: StoredCountedRun, found: Blame): Judged["diagnosis"] {
    const errors = found.errors.slice(0, MAX_ERRORS).map(({ id, finding }) => {
      const onset = (isOthers(finding) && onsets.get(id)) || null;
      return {
        id,
        title: titles.get(id) ?? id,
        cause: finding.cause,
        evidence: [findingInWords(finding), notYouInWords(onset, subject.pull) ?? []].flat().join(" "),
        onset,
        elsewhere: countLately(elsewhere[errorIds.indexOf(id)] ?? [], failure.at),
        issue: issueOf(id),
      };
    });
    return {
      cause: found.finding.cause,
      evidence: blameInWords(found, notYouInWords(errors[0]?.onset ?? null, subject.pull)),
      errors,
      moreErrors: found.errors.length - errors.length,
    };
  }

  const judged = new Map<number, Judged>();
  for (const { failure, own, found } of blamed) {
    const findStanding = () => standingFailure(failure, own, ({ id }) => judged.get(id)?.blame, isEviction).id;
    judged.set(failure.id, { blame: found, diagnosis: diagnose(failure, found), findStanding });
  }
  return judged;
}

/** By its run's ID, each error whose text shows a merge conflict. A run that ends on one has no other failure. */
async function findConflicts(failures: readonly Failure[]): Promise<Map<number, string>> {
  const alone = [...groupBy(failures, ({ runId }) => runId).values()].flatMap((own) => (own.length === 1 ? own : []));
  const texts = await findMessages(alone.map(({ id }) => id));
  const conflicts = alone.filter(({ id, caseId }) => endsOnConflict(texts.get(id) ?? "", caseId !== null));
  return new Map(conflicts.map(({ runId, errorId }) => [runId, errorId]));
}

const countLately = (hits: readonly Hits[], time: number) =>
  hits.reduce((sum, { times }) => sum + firstAtLeast(times, time + LATELY + 1) - firstAtLeast(times, time - LATELY), 0);

/** The other jobs that had these hits nearest to a time. */
function nearestJobs(hits: readonly Hits[], ownJobs: readonly string[], time: number): string[] {
  const distances = new Map<string, number>();
  for (const { job, times } of hits) {
    if (times.length === 0 || ownJobs.includes(job)) continue;
    const next = firstAtLeast(times, time);
    const distance = Math.min(time - (times[next - 1] ?? -Infinity), (times[next] ?? Infinity) - time);
    distances.set(job, Math.min(distances.get(job) ?? Infinity, distance));
  }
  return [...distances]
    .sort(([, a], [, b]) => a - b)
    .slice(0, MAX_OTHER_JOBS)
    .map(([job]) => job);
}
