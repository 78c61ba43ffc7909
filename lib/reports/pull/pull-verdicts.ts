import type { ChangeComparison } from "@/lib/contracts/changes";
import type { PullReport } from "@/lib/contracts/pulls";
import { needsSomething } from "./pull-summary";

/** A PR's own failures also give "regressed", and the advice covers those. It is news only if it holds without them. */
function isDecided({ verdict, checks }: ChangeComparison): boolean {
  if (verdict !== "regressed") return verdict === "improved";
  return checks.some(({ check, survives }) => check === "without-own-pull" && survives);
}

/** The author of a red PR that claims no fix came to learn whose failure it is, so no verdict goes before that. */
export const hasDecidedVerdict = ({ change, jobs }: Pick<PullReport, "change" | "jobs">): boolean =>
  !jobs.some(({ results }) => results.some(needsSomething)) && change.comparisons.some(isDecided);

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
export function leadingVerdicts({ leadsWithVerdict, change }: PullReport): ChangeComparison[] {
  if (!leadsWithVerdict) return [];
  const ranked = change.comparisons.toSorted(
    (a, b) => rankOf(a) - rankOf(b) || (a.before.rate ?? 1) - (b.before.rate ?? 1),
  );
  if (change.origin === "config" || change.origin === "api") return ranked;
  const decided = ranked.filter(isDecided);
  const open = ranked.filter(({ verdict, before }) => verdict !== "regressed" && before.failed > 0);
  return [decided, open, ranked.slice(0, 1)].find(({ length }) => length > 0) ?? [];
}
