import type { Context } from "@/lib/config/context";
import type { Page, Paging } from "@/lib/contracts/common";
import type { ErrorDetail, ErrorReport, ScopeQuery, SubjectQuery, SubjectRunsQuery } from "@/lib/contracts/errors";
import type { RunReport } from "@/lib/contracts/runs";
import { findError, findErrorTitles, findLastJobHit } from "@/lib/db/failures";
import { findCases } from "@/lib/db/test-results";
import { issueOf } from "@/lib/domain/failure/named";
import { failureFrom, NONE } from "@/lib/history/ledger";
import { triageErrorUrl } from "@/lib/domain/failure/outside-links";
import { Problem } from "@/lib/base/problem";
import { findOnset, findSharedOnset } from "@/lib/domain/failure/shared-breakage";
import { toIso } from "@/lib/base/time";
import {
  findHits,
  hitsOf,
  indexOfKeys,
  jobNamesOf,
  loadSpans,
  loadSubjectSpans,
  pageByCost,
  tally,
  type Hit,
  type JobSpan,
} from "@/lib/history/hits";
import { jobsOf } from "../job/jobs";
import { pageOfHits } from "@/lib/history/places";
import { describeWhereabouts, RunCounter } from "./spread";

const MAX_TESTS = 100;

/** Costliest first. */
export async function listErrors(context: Context, query: ScopeQuery & Paging): Promise<Page<ErrorReport>> {
  return rankErrorsIn(context, await loadSpans(context, await jobsOf(context, query.job), query), query);
}

export async function rankErrorsIn(
  context: Context,
  spans: readonly JobSpan[],
  query: ScopeQuery & Paging,
): Promise<Page<ErrorReport>> {
  const { items: ids, nextCursor } = pageByCost(spans, "error", query);
  const titles = await findErrorTitles(ids);
  const earlier = query.from === undefined && query.to === undefined ? lookBack(spans, ids) : [];
  const items = findHits(spans, "error", ids).map((hits, index) =>
    reportError(context, ids[index]!, titles.get(ids[index]!) ?? "", hits, earlier[index]),
  );
  return { items, nextCursor };
}

/** When each error was first seen before these spans began, or `Infinity`. */
function lookBack(spans: readonly JobSpan[], ids: readonly string[]): number[] {
  const indexOf = indexOfKeys(spans, ids);
  const times = ids.map(() => Infinity);
  for (const { ledger, start } of spans) {
    const { error, place } = ledger.failures;
    for (let failure = failureFrom(ledger, start) - 1; failure >= 0; failure--) {
      const index = indexOf[error[failure]!]!;
      if (index !== NONE) times[index] = Math.min(times[index]!, ledger.at[place[failure]!]!);
    }
  }
  return times;
}

function reportError(
  context: Context,
  id: string,
  title: string,
  hits: readonly Hit[],
  seenEarlierAt = Infinity,
): ErrorReport {
  const { firstAt, lastAt, flaky, ...counts } = tally(hits);
  const shared = findSharedOnset(hits.map(({ span, failures }) => findOnset(span, failures)));
  return {
    id,
    title,
    issue: issueOf(title, context.config.errors),
    firstSeen: toIso(Math.min(firstAt, seenEarlierAt)),
    lastSeen: toIso(lastAt),
    jobs: jobNamesOf(hits),
    ...counts,
    sharedBreakage: shared && { ...shared, at: toIso(shared.at) },
  };
}

async function loadError(context: Context, { id: typed, ...query }: SubjectQuery) {
  const error = await findError(typed);
  if (!error) throw new Problem("not-found", `No stored run has the error ${typed}. Search for its text instead.`);
  const spans = await loadSubjectSpans(context, query, await findLastJobHit({ errorId: error.id }));
  return { ...error, spans, hits: hitsOf(spans, "error", error.id) };
}

/** Over all stored runs, unless a job or a range is given. */
export async function getError(context: Context, query: SubjectQuery): Promise<ErrorDetail> {
  const { id, title, spans, hits } = await loadError(context, query);
  if (hits.length === 0)
    throw new Problem("not-found", `The error ${id} was not seen in that job or range. Leave out job, from and to.`);
  const key = hits[0]!.span.ledger.keys.find(id)!;
  const jobs = new Set(spans.filter(({ ledger }) => ledger.failures.error.includes(key)).map(({ job }) => job));
  const chances = spans.filter(({ job }) => jobs.has(job)).map((span) => ({ span, presence: span.ledger.counted }));
  return {
    ...reportError(context, id, title, hits),
    ...(await describeWhereabouts(context, hits, chances, (sample) => triageErrorUrl(title, sample))),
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

export async function listErrorRuns(context: Context, query: SubjectRunsQuery): Promise<Page<RunReport>> {
  return pageOfHits(context, (await loadError(context, query)).hits, query);
}
