import { loadConfig } from "../config";
import type { Page, Paging } from "../contracts/common";
import type { ErrorDetail, ErrorReport, ScopeQuery, SubjectQuery } from "../contracts/errors";
import type { RunReport } from "../contracts/runs";
import { findError, findErrorTitles, findLastJobHit } from "../db/failures";
import { findCases } from "../db/test-results";
import { issueOf } from "../domain/errors/named";
import { triageErrorUrl } from "../domain/outside-links";
import { Problem } from "../domain/problem";
import { findOnset, findSharedOnset } from "../domain/shared-breakage";
import { toIso } from "../domain/time";
import {
  groupHits,
  hitsOf,
  jobNamesOf,
  loadSpans,
  loadSubjectSpans,
  pageOfPlaces,
  placesOf,
  tally,
  type Hit,
  type JobSpan,
} from "./hits";
import { jobsOf } from "./jobs";
import { paged } from "./paging";
import { spansOfScopes, type JobScope } from "./scope";
import { describeWhereabouts, RunCounter } from "./whereabouts";

const MAX_TESTS = 100;

/** Costliest first. */
export async function listErrors(query: ScopeQuery & Paging): Promise<Page<ErrorReport>> {
  return rankErrorsIn(await loadSpans(await jobsOf(query.job), query), query);
}

export const rankErrors = async (scopes: readonly JobScope[], query: ScopeQuery & Paging) =>
  rankErrorsIn(await spansOfScopes(scopes), query);

export async function rankErrorsIn(spans: readonly JobSpan[], query: ScopeQuery & Paging): Promise<Page<ErrorReport>> {
  const ranked = Array.from(groupHits(spans, "errors"), ([id, hits]) => ({ id, hits, sum: tally(hits) })).sort(
    ({ sum: a, id }, { sum: b, id: otherId }) =>
      b.failedRuns - a.failedRuns || b.failures - a.failures || b.hours - a.hours || (id < otherId ? -1 : 1),
  );
  const { items, nextCursor } = paged(ranked, query);
  const titles = await findErrorTitles(items.map(({ id }) => id));
  const firstTimes = new Map(items.map(({ id, sum }) => [id, sum.firstAt]));
  if (query.from === undefined && query.to === undefined) lookBack(spans, firstTimes);
  return {
    items: items.map(({ id, hits, sum }) =>
      reportError(id, titles.get(id) ?? id, hits, { ...sum, firstAt: firstTimes.get(id)! }),
    ),
    nextCursor,
  };
}

/** Moves each error's time back to its first sighting in all of these spans' ledgers. */
function lookBack(spans: readonly JobSpan[], firstTimes: Map<string, number>): void {
  for (const { ledger, start } of spans) {
    if (start === 0) continue;
    for (const id of (ledger.errors.size < firstTimes.size ? ledger.errors : firstTimes).keys()) {
      const first = firstTimes.has(id) && ledger.errors.get(id)?.failures[0];
      if (first) firstTimes.set(id, Math.min(firstTimes.get(id)!, ledger.at[first.place]!));
    }
  }
}

function reportError(id: string, title: string, hits: readonly Hit[], sum = tally(hits)): ErrorReport {
  const { firstAt, lastAt, flaky, ...counts } = sum;
  const shared = findSharedOnset(hits.map(({ span, failures }) => findOnset(span, failures)));
  return {
    id,
    title,
    issue: issueOf(title, loadConfig().errors),
    firstSeen: toIso(firstAt),
    lastSeen: toIso(lastAt),
    jobs: jobNamesOf(hits),
    ...counts,
    sharedBreakage: shared && { ...shared, at: toIso(shared.at) },
  };
}

async function loadError({ id: typed, ...query }: SubjectQuery) {
  const error = await findError(typed);
  if (!error) throw new Problem("not-found", `No stored run has the error ${typed}. Search for its text instead.`);
  const spans = await loadSubjectSpans(query, await findLastJobHit({ errorId: error.id }));
  return { ...error, spans, hits: hitsOf(spans, "errors", error.id) };
}

/** Over all stored runs, unless a job or a range is given. */
export async function getError(query: SubjectQuery): Promise<ErrorDetail> {
  const { id, title, spans, hits } = await loadError(query);
  if (hits.length === 0)
    throw new Problem("not-found", `The error ${id} was not seen in that job or range. Leave out job, from and to.`);
  const jobs = new Set(spans.filter(({ ledger }) => ledger.errors.has(id)).map(({ job }) => job));
  const chances = spans.filter(({ job }) => jobs.has(job)).map((span) => ({ span, presence: span.ledger.counted }));
  return {
    ...reportError(id, title, hits),
    ...(await describeWhereabouts(hits, chances, (sample) => triageErrorUrl(title, sample))),
    tests: await countTests(hits),
  };
}

async function countTests(hits: readonly Hit[]): Promise<ErrorDetail["tests"]> {
  const counter = new RunCounter<string>();
  const caseIds = new Map<string, number>();
  for (const { span, failures } of hits) {
    for (const { place, test } of failures) {
      if (!test) continue;
      counter.add(test.id, span.ledger.runIds[place]!);
      caseIds.set(test.id, test.caseId);
    }
  }
  const top = counter.top(MAX_TESTS);
  const cases = await findCases(top.map(({ key }) => caseIds.get(key)!));
  return top.map(({ key: id, hit }) => ({ id, name: cases.get(caseIds.get(id)!)?.name ?? "", hit }));
}

export async function listErrorRuns(query: SubjectQuery & Paging): Promise<Page<RunReport>> {
  return pageOfPlaces((await loadError(query)).hits.map(placesOf), query);
}
