import { loadConfig } from "../config";
import type { Page, Paging } from "../contracts/common";
import type { ErrorDetail, ErrorReport, ScopeQuery, SubjectQuery } from "../contracts/errors";
import type { RunReport } from "../contracts/runs";
import { findError, findErrorSpans, findErrorTitles, findFailures } from "../db/failures";
import { findCases } from "../db/test-results";
import { distinct, groupBy } from "../domain/collections";
import { issueOf } from "../domain/errors/named";
import { triageErrorUrl } from "../domain/outside-links";
import { Problem } from "../domain/problem";
import { isCounted } from "../domain/run";
import { findSharedBreakage } from "../domain/shared-breakage";
import { byBranch } from "../domain/stretches";
import { toIso } from "../domain/time";
import { paged } from "./paging";
import { costOf, jobsOf, loadScope, loadSubjectScope, oldestFailureFirst, type JobScope } from "./scope";
import { describeSightings, mostHitFirst, pageOfRuns, runsOf } from "./sightings";

const MAX_TESTS = 100;

/** Costliest first. */
export async function listErrors(query: ScopeQuery & Paging): Promise<Page<ErrorReport>> {
  return rankErrors(await loadScope(await jobsOf(query.job), query), query);
}

export async function rankErrors(scopes: readonly JobScope[], query: ScopeQuery & Paging): Promise<Page<ErrorReport>> {
  const ranked = [...groupBy(oldestFailureFirst(scopes), ({ errorId }) => errorId)]
    .map(([id, failures]) => ({ id, failures, ...costOf(failures) }))
    .sort(
      (a, b) =>
        b.failedRuns - a.failedRuns ||
        b.failures.length - a.failures.length ||
        b.hours - a.hours ||
        (a.id < b.id ? -1 : 1),
    );
  const { items, nextCursor } = paged(ranked, query);
  const ids = items.map(({ id }) => id);
  const titles = await findErrorTitles(ids);
  const spans =
    query.from === undefined && query.to === undefined
      ? await findErrorSpans(ids, query.job === undefined ? undefined : scopes[0]?.job.id)
      : undefined;
  const report = ({ id, failures }: (typeof items)[number]) => {
    const error = reportError(id, titles.get(id)!, failures, scopes);
    return { ...error, firstSeen: toIso(spans?.get(id)?.firstSeen) ?? error.firstSeen };
  };
  return { items: items.map(report), nextCursor };
}

function reportError(
  id: string,
  title: string,
  failures: JobScope["failures"],
  scopes: readonly JobScope[],
): ErrorReport {
  const jobs = distinct(failures.map(({ run }) => run.job.name)).sort();
  const hits = new Set(failures.map(({ runId }) => runId));
  const histories = scopes
    .filter(({ job }) => jobs.includes(job.name))
    .flatMap(({ runs }) => [...byBranch(runs).values()]);
  const shared = findSharedBreakage(histories, hits);
  return {
    id,
    title,
    issue: issueOf(title, loadConfig().errors),
    failures: failures.length,
    runs: hits.size,
    firstSeen: toIso(failures[0]!.at),
    lastSeen: toIso(failures.at(-1)!.at),
    jobs,
    ...costOf(failures),
    sharedBreakage: shared && { ...shared, at: toIso(shared.at) },
  };
}

async function loadError({ id: typed, ...query }: SubjectQuery) {
  const error = await findError(typed);
  if (!error) throw new Problem("not-found", `No stored run has the error ${typed}. Search for its text instead.`);
  const scopes = await loadSubjectScope(
    new Set((await findFailures({ errorIds: [error.id] })).map(({ jobId }) => jobId)),
    query,
  );
  return { ...error, scopes, failures: oldestFailureFirst(scopes).filter(({ errorId }) => errorId === error.id) };
}

/** Over all stored runs, unless a job or a range is given. */
export async function getError(query: SubjectQuery): Promise<ErrorDetail> {
  const { id, title, scopes, failures } = await loadError(query);
  if (failures.length === 0)
    throw new Problem("not-found", `The error ${id} was not seen in that job or range. Leave out job, from and to.`);
  const cases = await findCases(failures.flatMap(({ caseId }) => caseId ?? []));
  const byTest = groupBy(
    failures.filter(({ caseId }) => caseId !== null),
    ({ caseId }) => cases.get(caseId!)!.testId,
  );
  const tests = [...byTest].map(([testId, hits]) => ({
    id: testId,
    name: cases.get(hits.at(-1)!.caseId!)!.name,
    hit: runsOf(hits).length,
  }));
  const chances = scopes.flatMap(({ runs }) => runs.filter(isCounted));
  return {
    ...reportError(id, title, failures, scopes),
    ...(await describeSightings(failures, chances, cases, (sample) => triageErrorUrl(title, sample))),
    tests: mostHitFirst(tests).slice(0, MAX_TESTS),
  };
}

export async function listErrorRuns(query: SubjectQuery & Paging): Promise<Page<RunReport>> {
  return pageOfRuns(runsOf((await loadError(query)).failures), query);
}
