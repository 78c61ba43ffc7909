import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import type { PullJob, PullReport } from "@/lib/contracts/pulls";

/** A PR's broken drafts, or an outage that it met, also give "regressed". That is news only if it holds without them. */
function isDecided({ job, verdict, checks }: ChangeComparison, jobs: readonly PullJob[]): boolean {
  if (verdict !== "regressed") return verdict === "improved";
  const own = jobs.find((ran) => ran.job === job);
  const isStillItsFault =
    own?.advice === "look" && own.attempts.filter(({ head }) => head === own.attempts[0]!.head).length > 1;
  return isStillItsFault || checks.some(({ check, survives }) => check === "without-own-pull" && survives);
}

export const hasDecidedVerdict = ({ comparisons }: ChangeReport, jobs: readonly PullJob[]): boolean =>
  comparisons.some((comparison) => isDecided(comparison, jobs));

function rankOf({ verdict, before, relapsed }: ChangeComparison): number {
  const ranks = [
    relapsed,
    verdict === "regressed",
    verdict === "improved",
    verdict !== "no-data" && before.failed > 0,
    true,
  ];
  return ranks.indexOf(true);
}

/** The verdicts that lead the page and the comment, the most telling first. Where nobody named the jobs, those are the
 * decided ones or, failing that, those of the jobs that had something to fix. */
export function leadingVerdicts({ leadsWithVerdict, change, jobs }: PullReport): ChangeComparison[] {
  if (!leadsWithVerdict) return [];
  const ranked = change.comparisons.toSorted(
    (a, b) => rankOf(a) - rankOf(b) || (a.before.rate ?? 1) - (b.before.rate ?? 1),
  );
  if (change.origin === "config" || change.origin === "api") return ranked;
  const decided = ranked.filter((comparison) => isDecided(comparison, jobs));
  const open = ranked.filter(({ verdict, before }) => verdict !== "regressed" && before.failed > 0);
  return [decided, open, ranked.slice(0, 1)].find(({ length }) => length > 0) ?? [];
}
