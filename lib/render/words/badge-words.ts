import { makeBadge } from "badge-maker";
import { formatDate, formatPercent, formatShare } from "@/lib/base/format";
import type { ChangeComparison } from "@/lib/contracts/changes";
import type { JobReport } from "@/lib/contracts/jobs";
import type { Overall } from "@/lib/contracts/overall";
import type { Badge } from "@/lib/contracts/pasting";
import type { Verdict } from "@/lib/stats/thresholds";

const [GOOD, BAD, WARNING, NEUTRAL] = ["#24785a", "#c62f22", "#8a5a00", "#646b75"];
const COLOURS: Record<Verdict, string> = {
  regressed: BAD,
  "not-improved": WARNING,
  inconclusive: NEUTRAL,
  "no-data": NEUTRAL,
  improved: GOOD,
};

const badge = (label: string, synthetic: boolean, message: string, color: string): Badge => ({
  schemaVersion: 1,
  label: synthetic ? `${label} (synthetic)` : label,
  message,
  color,
});

export function badgeOfJob({ window, status, stale, reliable, synthetic }: JobReport, target: number): Badge {
  const say = (message: string, color: string) => badge("pass rate", synthetic, message, color);
  if (status?.kind === "no-result") return say(`no result since ${formatDate(status.since!)}`, WARNING);
  if (window.rate === null) return say("no runs", NEUTRAL);
  const rate = `${formatPercent(window.rate)} (${formatShare(window)})`;
  if (stale) return say(`${rate}, stale`, NEUTRAL);
  if (status?.kind === "failing") return say(`${rate}, failing`, BAD);
  return say(rate, reliable ? GOOD : window.interval![1] < target ? BAD : NEUTRAL);
}

const inWords = ({ headline, gap }: { headline: string; gap: unknown }) =>
  headline[0]!.toLowerCase() + headline.slice(1) + (gap ? ", then and now" : "");

export function badgeOfComparison(own: ChangeComparison): Badge {
  const [message, color] = own.relapsed ? ["came back", BAD] : [inWords(own), COLOURS[own.verdict]];
  return badge("pass rate", own.synthetic, message, color);
}

export function badgeOfChange(overall: Overall, synthetic: boolean): Badge {
  const { subject, answer, verdict } = overall;
  const isOfError = subject === "error" && verdict !== "no-data" && verdict !== "inconclusive";
  const needsBackport = verdict === "improved" && overall.branches.some(({ state }) => state === "needs-backport");
  const color = answer === "came-back" ? BAD : needsBackport ? WARNING : COLOURS[verdict];
  return badge("verdict", synthetic, (isOfError ? "error " : "") + inWords(overall), color);
}

export const badgeAsSvg = ({ label, message, color }: Badge): string => makeBadge({ label, message, color });
