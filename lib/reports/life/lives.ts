import type { Context } from "@/lib/config/context";
import type { ErrorReport } from "@/lib/contracts/errors";
import { findTracker } from "@/lib/db/issues";
import { findSummarisedJobs } from "@/lib/db/jobs";
import { stateOfError, type ErrorState } from "@/lib/domain/failure/state";
import { loadHistory, type JobCourse } from "@/lib/history";
import { changeFinder, judgeFix, type Fix } from "./error-fixes";
import { findIssuesOfError, type ErrorIssues } from "./error-issues";

/** All that is known of an error at a time, in all stored runs. */
export interface Life {
  id: string;
  state: ErrorState;
  /** In the order in which it reached each job and branch. */
  courses: JobCourse[];
  issues: ErrorIssues;
  fixes: Fix[];
}

/** One for each ID. Only an error with a merged fix costs any reading of runs. */
export async function findLives(context: Context, ids: readonly string[], asOf?: number): Promise<Life[]> {
  if (ids.length === 0) return [];
  const history = await loadHistory(context, await findSummarisedJobs(), { from: 0, to: asOf, asOf });
  const [tracker, changesOf, newestAt] = [await findTracker(), await changeFinder(context), history.newestStart()];
  const lives: Life[] = [];
  for (const [index, courses] of history.findCourses(ids).entries()) {
    const id = ids[index]!;
    const issues = findIssuesOfError(id, tracker, context.config, asOf ?? Infinity);
    const fixes = [];
    for (const change of changesOf(id)) fixes.push((await judgeFix(context, change, courses, tracker, asOf)) ?? []);
    const known = fixes.flat();
    const state = stateOfError({
      ...{ courses, newestAt, issueClosedAt: issues.closedAt },
      firstAt: courses[0]?.firstAt ?? 0,
      lastAt: courses.reduce((last, { lastAt }) => Math.max(last, lastAt), 0),
      hasEarlierRuns: courses[0]?.hasEarlierRuns ?? false,
      fixes: known.flatMap(({ standing }) => standing ?? []),
    });
    lives.push({ id, state, courses, issues, fixes: known });
  }
  return lives;
}

export const reportLife = ({ state, issues, fixes }: Life): Pick<ErrorReport, "state" | "issues" | "fixes"> => ({
  state,
  issues: issues.reports,
  fixes: fixes.map(({ change }) => change.id),
});
