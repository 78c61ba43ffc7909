import type { Life } from "@/lib/answers/lives";
import { toIso } from "@/lib/base/time";
import type { ErrorReport } from "@/lib/contracts/errors";
import type { LeadingFix } from "@/lib/contracts/life";
import { dayAmong, type Days, type History } from "@/lib/history";
import { branchOrder } from "@/lib/judge/status/series";

/** The 30 days up to the newest run of any job. */
export const trendDaysOf = (whole: History): Days => ({ count: 30, end: whole.newestStart() });

/** Those that lie outside these days are left out. */
export const daysOfMerges = (days: Days, merges: readonly number[]): number[] =>
  merges.flatMap((at) => (at <= days.end && dayAmong(days, at) >= 0 ? dayAmong(days, at) : []));

/** `firstEverAt` and `hitsByDay` are those of the runs that are shown. During a large sync the life may lag behind them. */
export function reportLife(
  life: Life,
  firstEverAt: number,
  days: Days,
  hitsByDay: number[],
): Pick<ErrorReport, "state" | "branches" | "fix" | "firstSeenEver" | "issues" | "fixes" | "trend"> {
  const { state, branches, firstAt, issues, fixes } = life;
  const merges = fixes.flatMap(({ fix }) => fix?.mergedAt ?? []);
  return {
    state,
    branches: branches.toSorted((a, b) => branchOrder(a.branch, b.branch)),
    fix: reportLeadingFix(life),
    firstSeenEver: toIso(Math.min(firstEverAt, firstAt || Infinity)),
    issues: issues.reports,
    fixes: fixes.map(({ change }) => change.id),
    trend: { days: hitsByDay, fixDays: daysOfMerges(days, merges) },
  };
}

export function reportLeadingFix({ fix: id, fixes }: Life): LeadingFix | null {
  const { change, verdict } = fixes.find((one) => one.change.id === id) ?? {};
  if (!change) return null;
  const { answer = null, before = null, after = null, replacement = null } = verdict ?? {};
  return {
    change: change.id,
    title: change.title,
    pull: change.pull ?? null,
    answer,
    before,
    after,
    replacedBy: replacement?.errorId ?? null,
  };
}
