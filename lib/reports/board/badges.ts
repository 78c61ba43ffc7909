import { makeBadge } from "badge-maker";
import type { Context } from "@/lib/config/context";
import type { ChangeQuery } from "@/lib/contracts/changes";
import type { Badge } from "@/lib/contracts/pasting";
import { formatPercent, formatShare } from "@/lib/base/format";
import { distinct } from "@/lib/base/collections";
import type { Verdict } from "@/lib/stats/thresholds";
import { placeChange, reportChange } from "../change/changes";
import { requireChange } from "../change/find-change";
import { getJob } from "../job/jobs";

const [GOOD, BAD, WARNING, NEUTRAL] = ["#24785a", "#c62f22", "#8a5a00", "#646b75"];
/** Worst first, since a badge for several jobs takes the colour of the worst. */
const COLOURS: [Verdict, string][] = [
  ["regressed", BAD],
  ["not-improved", WARNING],
  ["inconclusive", NEUTRAL],
  ["improved", GOOD],
];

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
  const change = await requireChange(context, id);
  const { comparisons, synthetic } = await reportChange(
    context,
    change,
    await placeChange(context, change, window, job),
    window,
  );
  const judged = comparisons.filter(({ verdict }) => verdict !== "no-data");
  const words = distinct(judged.map(({ relapsed, headline }) => (relapsed ? "relapsed" : headline.toLowerCase())));
  const colour = judged.some(({ relapsed }) => relapsed)
    ? BAD
    : COLOURS.find(([verdict]) => judged.some((comparison) => comparison.verdict === verdict))?.[1];
  return badge("verdict", synthetic, words.join(", ") || "no data", colour ?? NEUTRAL);
}

export const badgeAsSvg = ({ label, message, color }: Badge): string => makeBadge({ label, message, color });
