import { Problem } from "@/lib/base/problem";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { CrossJobPage, Paging, Range } from "@/lib/contracts/common";
import type { ErrorDetail, ErrorReport, ScopeQuery, SubjectQuery, SubjectRunsQuery } from "@/lib/contracts/errors";
import type { RunReport } from "@/lib/contracts/runs";
import { findError, findErrorTitles, findLastJobHit } from "@/lib/db/failures";
import { findCases } from "@/lib/db/test-results";
import { issueOf } from "@/lib/domain/failure/named";
import { triageErrorUrl } from "@/lib/domain/failure/outside-links";
import { loadHistory, type ErrorSummary, type History } from "@/lib/history";
import { jobsOf } from "../job/jobs";
import { pageOfRuns } from "../job/runs";
import { cursorAfter, sliceOf } from "../paging";
import { loadSubjectHistory, reportSpread } from "./spread";

/** Costliest first. */
export async function listErrors(context: Context, query: ScopeQuery & Paging): Promise<CrossJobPage<ErrorReport>> {
  return rankErrorsIn(context, await loadHistory(context, await jobsOf(context, query.job), query), query);
}

export async function rankErrorsIn(
  context: Context,
  history: History,
  query: Range & Paging,
): Promise<CrossJobPage<ErrorReport>> {
  const { items, hasMore } = history.rankErrors(sliceOf(query));
  const hasDates = query.from !== undefined || query.to !== undefined;
  return {
    items: await reportErrors(context, items, hasDates ? "in range" : "ever"),
    nextCursor: cursorAfter(query, hasMore),
    complete: history.complete,
  };
}

export async function reportErrors(
  context: Context,
  errors: readonly ErrorSummary[],
  firstSeen: "ever" | "in range",
): Promise<ErrorReport[]> {
  const titles = await findErrorTitles(errors.map(({ id }) => id));
  return errors.map(({ id, firstAt, firstEverAt, lastAt, flaky, sharedOnset, ...counts }) => ({
    id,
    title: titles.get(id) ?? "",
    issue: issueOf(titles.get(id) ?? "", context.config.errors),
    firstSeen: toIso(firstSeen === "ever" ? firstEverAt : firstAt),
    lastSeen: toIso(lastAt),
    ...counts,
    sharedBreakage: sharedOnset && { ...sharedOnset, at: toIso(sharedOnset.at) },
  }));
}

async function loadError(context: Context, { id: typed, ...query }: SubjectQuery) {
  const error = await findError(typed);
  if (!error) throw new Problem("not-found", `No stored run has the error ${typed}. Search for its text instead.`);
  return { ...error, history: await loadSubjectHistory(context, query, await findLastJobHit({ errorId: error.id })) };
}

/** Over all stored runs, unless a job or a range is given. */
export async function getError(context: Context, query: SubjectQuery): Promise<ErrorDetail> {
  const { id, title, history } = await loadError(context, query);
  const found = history.describeError(id);
  if (!found)
    throw new Problem("not-found", `The error ${id} was not seen in that job or range. Leave out job, from and to.`);
  const [report] = await reportErrors(context, [found.summary], "in range");
  const cases = await findCases(found.tests.map(({ caseId }) => caseId));
  return {
    ...report!,
    ...(await reportSpread(context, found.spread, (sample) => triageErrorUrl(title, sample))),
    tests: found.tests.map(({ id, caseId, hit }) => ({ id, name: cases.get(caseId)?.name ?? "", hit })),
    complete: history.complete,
  };
}

export async function listErrorRuns(context: Context, query: SubjectRunsQuery): Promise<CrossJobPage<RunReport>> {
  const { id, history } = await loadError(context, query);
  const runs = history.runsWith("error", id, sliceOf(query), query.only);
  return { ...(await pageOfRuns(context, runs, query)), complete: history.complete };
}
