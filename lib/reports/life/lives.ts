import type { Context } from "@/lib/config/context";
import type { ErrorReport } from "@/lib/contracts/errors";
import { DAY, toIso } from "@/lib/base/time";
import { findTracker } from "@/lib/db/github/issues";
import { findSummarisedJobs } from "@/lib/db/jobs";
import { stateOfError, type ErrorState } from "@/lib/domain/failure/state";
import { loadHistory, type ErrorSummary, type JobCourse } from "@/lib/history";
import { fixFinder, type Fix } from "./error-fixes";
import { findIssuesOfError, type ErrorIssues } from "./error-issues";

/** All that is known of an error at a time, in all stored runs. */
export interface Life {
  id: string;
  state: ErrorState;
  /** In the order in which it reached each job and branch. */
  courses: JobCourse[];
  issues: ErrorIssues;
  fixes: Fix[];
  /** The start of the newest run of any job. */
  newestAt: number;
}

/** One for each ID. Runs are read only for a merged fix, and only when they have changed. */
export async function findLives(context: Context, ids: readonly string[], asOf?: number): Promise<Life[]> {
  if (ids.length === 0) return [];
  const history = await loadHistory(context, await findSummarisedJobs(), { from: 0, to: asOf, asOf });
  const [tracker, newestAt] = [await findTracker(), history.newestStart()];
  const fixesOf = await fixFinder(context, tracker, asOf);
  const lives: Life[] = [];
  for (const [index, courses] of history.findCourses(ids).entries()) {
    const id = ids[index]!;
    const issues = findIssuesOfError(id, tracker, context.config, asOf ?? Infinity);
    const fixes = await fixesOf(id, courses);
    const state = stateOfError({
      ...{ courses, newestAt, issueClosedAt: issues.closedAt },
      firstAt: courses[0]?.firstAt ?? 0,
      lastAt: courses.reduce((last, { lastAt }) => Math.max(last, lastAt), 0),
      hasEarlierRuns: courses[0]?.hasEarlierRuns ?? false,
      fixes: fixes.flatMap(({ standing }) => standing ?? []),
    });
    lives.push({ id, state, courses, issues, fixes, newestAt });
  }
  return lives;
}

const TREND_DAYS = 30;

/** `jobs` and `firstEverAt` are those of the runs that are shown. During a large sync the life may lag behind them. */
export function reportLife(
  { state, courses, issues, fixes, newestAt }: Life,
  { jobs, firstEverAt }: Pick<ErrorSummary, "jobs" | "firstEverAt">,
): Pick<ErrorReport, "state" | "firstSeenEver" | "issues" | "fixes" | "trend"> {
  const dayOf = (at: number) => TREND_DAYS - 1 - Math.floor(Math.max(0, newestAt - at) / DAY);
  const days = new Array<number>(TREND_DAYS).fill(0);
  const shown = new Set(jobs);
  for (const { hitsSince } of courses.filter(({ job }) => shown.has(job)))
    for (const { at } of hitsSince(newestAt - TREND_DAYS * DAY + 1)) days[dayOf(at)]!++;
  const fixDays = fixes.flatMap(({ standing }) => standing?.mergedAt ?? []).map(dayOf);
  return {
    state,
    firstSeenEver: toIso(Math.min(firstEverAt, courses[0]?.firstAt ?? Infinity)),
    issues: issues.reports,
    fixes: fixes.map(({ change }) => change.id),
    trend: { days, fixDays: fixDays.filter((day) => day >= 0) },
  };
}
