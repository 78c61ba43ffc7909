import type { Context } from "@/lib/config/context";
import type { Digest } from "@/lib/contracts/pasting";
import { formatDate, formatPercent, formatShare, plural } from "@/lib/base/format";
import { changePath, jobPath } from "@/lib/contracts/links";
import { linkerFor, markdownDocument, markdownLink, markdownText, SYNTHETIC_WARNING } from "./markdown";
import { toIso } from "@/lib/base/time";
import { total } from "@/lib/stats/counts";
import { INCOMPLETE_WARNING } from "../words/shared-words";
import { errorTable } from "./error";

const MAX_SHIFTS = 20;

export function digestAsMarkdown(
  context: Context,
  digest: Digest,
  base: string | undefined,
  query: { to?: number },
): string {
  const { from, to, jobs, worstErrors, newErrors, shifts, decided } = digest;
  const link = linkerFor(base);
  const asOf = toIso(query.to ?? context.now);
  const section = (title: string, body: string | false) => `### ${title}\n\n${body || "None."}`;
  const shiftLines = shifts.slice(0, MAX_SHIFTS).map(({ job, at, before, after, commits }) => {
    const rates = `${formatPercent(before.rate!)} (${formatShare(before)}) to ${formatPercent(after.rate!)} (${formatShare(after)})`;
    const range = commits?.url ? `, after ${markdownLink("these commits", commits.url)}` : "";
    return `- On ${formatDate(at)}, ${link(job, jobPath(job, { at, asOf }))} went from ${rates}${range}.`;
  });
  const verdictLines = decided.map(({ id, title, job, verdict, reliable, relapsed, summary }) => {
    const standing = relapsed ? " It has relapsed since." : verdict === "improved" && reliable ? " Reliable too." : "";
    return `- For ${markdownText(job)}, ${link(title, changePath(id, { asOf }))}. ${markdownText(summary)}${standing}`;
  });
  return markdownDocument(
    `## CI from ${formatDate(from)} to ${formatDate(to)}`,
    digest.synthetic && `**${SYNTHETIC_WARNING}**`,
    !digest.complete && `**${INCOMPLETE_WARNING}**`,
    total(digest) > 0 ? `${formatShare(digest)} runs passed, in ${plural(jobs, "job")}.` : "No run passed or failed.",
    section("Errors that cost most", worstErrors.length > 0 && errorTable(worstErrors, base, { from, to })),
    section("New errors", newErrors.length > 0 && errorTable(newErrors, base, { from, to })),
    section("Jobs that shifted", shiftLines.join("\n")),
    shifts.length > MAX_SHIFTS && `And ${plural(shifts.length - MAX_SHIFTS, "more shift")}.`,
    section("Changes that were decided", verdictLines.join("\n")),
  );
}
