import { makeBadge } from "badge-maker";
import { findVerdicts } from "@/lib/answers/verdicts";
import { formatDate, formatPercent, formatShare } from "@/lib/base/format";
import { withoutLag, type Context } from "@/lib/config/context";
import type { ChangeQuery } from "@/lib/contracts/changes";
import type { Badge } from "@/lib/contracts/pasting";
import type { Verdict } from "@/lib/stats/thresholds";
import { reportChange } from "../change/changes";
import { jobsOfChange, requireChange, withJobOfPull } from "../change/find-change";
import { reportOverall } from "../change/overall";
import { placeJobOfChange } from "../change/place-change";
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
  const { window, status, stale, reliable, synthetic } = await getJob(context, { job });
  const say = (message: string, color: string) => badge("pass rate", synthetic, message, color);
  if (status?.kind === "no-result") return say(`no result since ${formatDate(status.since!)}`, WARNING);
  if (window.rate === null) return say("no runs", NEUTRAL);
  const rate = `${formatPercent(window.rate)} (${formatShare(window)})`;
  if (stale) return say(`${rate}, stale`, NEUTRAL);
  if (status?.kind === "failing") return say(`${rate}, failing`, BAD);
  return say(rate, reliable ? GOOD : window.interval![1] < context.config.target ? BAD : NEUTRAL);
}

export async function getChangeBadge(
  context: Context,
  { id, job, ...window }: ChangeQuery & { job?: string },
): Promise<Badge> {
  const change = await withJobOfPull(context, await requireChange(context, id), job);
  const inWords = ({ headline, gap }: { headline: string; gap: unknown }) =>
    headline[0]!.toLowerCase() + headline.slice(1) + (gap ? ", then and now" : "");
  if (job !== undefined) {
    const [own] = (await reportChange(context, await placeJobOfChange(context, change, window, job))).comparisons;
    return badge(
      "pass rate",
      own!.synthetic,
      own!.relapsed ? "came back" : inWords(own!),
      own!.relapsed ? BAD : COLOURS[own!.verdict],
    );
  }
  const synthetic = (await jobsOfChange(context, change)).some((one) => one.synthetic);
  const overall = await reportOverall(
    context,
    change,
    (await findVerdicts(withoutLag(context), [change], window))[0]!,
    window,
    synthetic,
  );
  const { subject, answer, verdict, branches } = overall;
  const isOfError = subject === "error" && verdict !== "no-data" && verdict !== "inconclusive";
  const color =
    answer === "came-back"
      ? BAD
      : verdict === "improved" && branches.some(({ state }) => state === "needs-backport")
        ? WARNING
        : COLOURS[verdict];
  return badge("verdict", synthetic, (isOfError ? "error " : "") + inWords(overall), color);
}

export const badgeAsSvg = ({ label, message, color }: Badge): string => makeBadge({ label, message, color });
