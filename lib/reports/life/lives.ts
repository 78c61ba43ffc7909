import type { Life } from "@/lib/answers/lives";
import { DAY, toIso } from "@/lib/base/time";
import type { ErrorReport } from "@/lib/contracts/errors";
import type { LeadingFix } from "@/lib/contracts/life";
import type { ErrorSummary, Hits } from "@/lib/history";
import { branchOrder } from "@/lib/judge/status/series";

export const TREND_DAYS = 30;

/** An error's runs in the 30 days up to the newest run of any job. */
export interface Lately {
  hits: readonly Hits[];
  newestAt: number;
}

/** `jobs` and `firstEverAt` are those of the runs that are shown. During a large sync the life may lag behind them. */
export function reportLife(
  life: Life,
  { jobs, firstEverAt }: Pick<ErrorSummary, "jobs" | "firstEverAt">,
  { hits, newestAt }: Lately,
): Pick<ErrorReport, "state" | "branches" | "fix" | "firstSeenEver" | "issues" | "fixes" | "trend"> {
  const { state, branches, firstAt, issues, fixes } = life;
  const dayOf = (at: number) => TREND_DAYS - 1 - Math.floor(Math.max(0, newestAt - at) / DAY);
  const days = new Array<number>(TREND_DAYS).fill(0);
  const shown = new Set(jobs);
  for (const { job, times } of hits) if (shown.has(job)) for (const at of times) days[dayOf(at)]!++;
  const fixDays = fixes.flatMap(({ fix }) => fix?.mergedAt ?? []).map(dayOf);
  return {
    state,
    branches: branches.toSorted((a, b) => branchOrder(a.branch, b.branch)),
    fix: reportLeadingFix(life),
    firstSeenEver: toIso(Math.min(firstEverAt, firstAt || Infinity)),
    issues: issues.reports,
    fixes: fixes.map(({ change }) => change.id),
    trend: { days, fixDays: fixDays.filter((day) => day >= 0) },
  };
}

function reportLeadingFix({ fix: id, fixes }: Life): LeadingFix | null {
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
