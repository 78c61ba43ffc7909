import { makeBadge } from "badge-maker";
import type { Context } from "@/lib/config/context";
import type { ChangeQuery } from "@/lib/contracts/changes";
import type { Badge } from "@/lib/contracts/pasting";
import { formatPercent, formatShare } from "@/lib/base/format";
import type { Verdict } from "@/lib/stats/thresholds";
import { reportChange } from "../change/changes";
import { placeChange } from "../change/place-change";
import { requireChange } from "../change/find-change";
import { getJob } from "../job/jobs";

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

export async function getJobBadge(context: Context, { job }: { job: string }): Promise<Badge> {
  const { window, stale, reliable, synthetic } = await getJob(context, { job });
  if (window.rate === null) return badge("pass rate", synthetic, "no runs", NEUTRAL);
  const isBelow = window.interval![1] < context.config.target;
  const message = `${formatPercent(window.rate)} (${formatShare(window)})${stale ? ", stale" : ""}`;
  return badge("pass rate", synthetic, message, reliable ? GOOD : isBelow && !stale ? BAD : NEUTRAL);
}

export async function getChangeBadge(
  context: Context,
  { id, job, ...window }: ChangeQuery & { job?: string },
): Promise<Badge> {
  const placed = await placeChange(context, await requireChange(context, id), window, job);
  const { overall, comparisons, synthetic } = await reportChange(context, placed);
  const [own] = job === undefined ? [] : comparisons;
  const { verdict, headline } = own ?? overall;
  const isBack = own ? own.relapsed : overall.returnedAt !== null;
  // Scripts read a badge's message, so a decided verdict on jobs keeps the words that it was released with.
  const isPlain = overall.subject === "jobs" && !isBack && (verdict === "improved" || verdict === "regressed");
  const words = (isPlain ? verdict : headline.toLowerCase()) + ((own ?? overall).gap ? ", then and now" : "");
  const isOfError = !own && overall.subject === "error" && verdict !== "no-data" && verdict !== "inconclusive";
  const message = own?.relapsed ? "relapsed" : isOfError ? `error ${words}` : words;
  return badge("verdict", synthetic, message, isBack ? BAD : COLOURS[verdict]);
}

export const badgeAsSvg = ({ label, message, color }: Badge): string => makeBadge({ label, message, color });
