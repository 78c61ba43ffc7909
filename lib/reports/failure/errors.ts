import { linkedIssueOf } from "@/lib/answers/error-issues";
import { findCurrentLives, findLives, type Life } from "@/lib/answers/lives";
import { Problem } from "@/lib/base/problem";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { CrossJobPage, Paging, Range } from "@/lib/contracts/common";
import type {
  ErrorDetail,
  ErrorReport,
  SubjectQuery,
  SubjectRunsQuery,
  ErrorsQuery,
  Errors,
} from "@/lib/contracts/errors";
import type { RunReport } from "@/lib/contracts/runs";
import { findError, findErrorTitles, findLastJobHit } from "@/lib/db/failures";
import { findCases } from "@/lib/db/test-results";
import { holdsTerms, termsOf } from "@/lib/domain/failure/matching";
import { triageErrorUrl } from "@/lib/domain/failure/outside-links";
import { isLagging, loadHistoryWith, type ErrorSummary, type History } from "@/lib/history";
import { notSeenInWords } from "@/lib/render/words/cost-words";
import { pageOfRuns } from "../job/runs";
import { reportLife, trendDaysOf } from "../life/lives";
import { reportStory } from "../life/story";
import { cursorAfter, sliceOf } from "../paging";
import { withoutOutages } from "./figures";
import { loadSubjectHistory, reportSpread } from "./spread";

/** Costliest first. */
export async function listErrors(context: Context, query: ErrorsQuery): Promise<Errors> {
  const history = withoutOutages(context, await loadSubjectHistory(context, { ...query, recent: "all" }));
  const { state, q, asOf } = query;
  const lives = state && (await findCurrentLives(context, asOf));
  const [titles, terms] = [q ? await findErrorTitles(history.findErrorIds()) : undefined, termsOf(q ?? "")];
  const isWanted = (id: string) =>
    (!lives || lives[id]?.state === state) && (!titles || holdsTerms(titles.get(id) ?? "", terms));
  return {
    ...(await rankErrorsIn(context, history, query, isWanted)),
    unexplainedRuns: history.countUnexplainedRuns(),
    synthetic: history.synthetic,
  };
}

export async function rankErrorsIn(
  context: Context,
  history: History,
  query: Range & Paging,
  isWanted?: (id: string) => boolean,
): Promise<CrossJobPage<ErrorReport>> {
  const { items, hasMore } = history.rankErrors(sliceOf(query), isWanted);
  const hasDates = query.from !== undefined || query.to !== undefined;
  return {
    items: await reportErrors(context, items, hasDates ? "in range" : "ever", query.asOf),
    nextCursor: cursorAfter(query, hasMore),
    complete: await isComplete(context, history),
  };
}

/** An error's state follows from all jobs, and those may lag where the ones that are shown do not. */
const isComplete = async (context: Context, history: History) => history.complete && !(await isLagging(context));

export async function reportErrors(
  context: Context,
  errors: readonly ErrorSummary[],
  firstSeen: "ever" | "in range",
  asOf?: number,
): Promise<ErrorReport[]> {
  const ids = errors.map(({ id }) => id);
  return ids.length === 0
    ? []
    : reportWithLives(
        context,
        errors,
        firstSeen,
        await findLives(context, ids, asOf),
        await loadHistoryWith(context, ids, asOf),
      );
}

async function reportWithLives(
  context: Context,
  errors: readonly ErrorSummary[],
  firstSeen: "ever" | "in range",
  lives: readonly Life[],
  whole: History,
): Promise<ErrorReport[]> {
  const ids = errors.map(({ id }) => id);
  const [titles, days] = [await findErrorTitles(ids), trendDaysOf(whole)];
  const hitsByDay = withoutOutages(context, whole)
    .countHitsByDay(errors, days)
    .map((hits, index) => (errors[index]!.isOutagesOwn ? whole.countHitsByDay([errors[index]!], days)[0]! : hits));
  return errors.map(({ id, firstAt, firstEverAt, lastAt, flaky, sharedOnset, isOutagesOwn, ...counts }, index) => ({
    id,
    title: titles.get(id) ?? "",
    issue: linkedIssueOf(lives[index]!.issues),
    firstSeen: toIso(firstSeen === "ever" ? firstEverAt : firstAt),
    lastSeen: toIso(lastAt),
    ...counts,
    sharedBreakage: sharedOnset && { ...sharedOnset, at: toIso(sharedOnset.at) },
    ...reportLife(lives[index]!, firstEverAt, days, hitsByDay[index]!),
  }));
}

async function loadError(context: Context, { id: typed, ...query }: SubjectQuery) {
  const error = await findError(typed);
  if (!error) throw new Problem("not-found", `No stored run has the error ${typed}. Search for its text instead.`);
  const whole = await loadSubjectHistory(context, query, await findLastJobHit({ errorId: error.id }));
  const counted = withoutOutages(context, whole);
  return { ...error, counted, history: counted.showing(error.id) };
}

/** Over all stored runs, unless a job or a range is given. */
export async function getError(context: Context, query: SubjectQuery): Promise<ErrorDetail> {
  const { id, title, history, counted } = await loadError(context, query);
  const found = history.describeError(id);
  if (!found) throw new Problem("not-found", notSeenInWords(id, query));
  const lives = await findLives(context, [id], query.asOf);
  const whole = await loadHistoryWith(context, [id], query.asOf);
  const outageRuns = counted.outageRunsOf(id, "error");
  const withSightings = outageRuns.runs > 0 && counted.summariseShown([id])[0];
  const summary = { ...found.summary, ...withSightings, isOutagesOwn: outageRuns.counted };
  const [report] = await reportWithLives(context, [summary], "in range", lives, whole);
  const cases = await findCases(found.tests.map(({ caseId }) => caseId));
  return {
    ...report!,
    ...(await reportStory(context, lives[0]!, whole.findInSeries([id])[0]!, query.asOf)),
    ...(await reportSpread(context, found.spread, (sample) => triageErrorUrl(title, sample))),
    tests: found.tests.map(({ id, caseId, hit }) => ({ id, name: cases.get(caseId)?.name ?? "", hit })),
    outageRuns,
    complete: await isComplete(context, history),
  };
}

export async function listErrorRuns(context: Context, query: SubjectRunsQuery): Promise<CrossJobPage<RunReport>> {
  const { id, history } = await loadError(context, query);
  const runs = history.runsWith("error", id, sliceOf(query), query.only);
  return { ...(await pageOfRuns(context, runs, query)), complete: history.complete };
}
