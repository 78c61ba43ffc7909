import type { Context } from "@/lib/config/context";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import type { Rate } from "@/lib/contracts/common";
import { formatDate, formatEvidence, formatInterval, formatPercent, formatShare } from "@/lib/base/format";
import { shortHash } from "@/lib/base/hash";
import { changePath, withQuery, type Query } from "@/lib/contracts/links";
import { linkerFor, markdownDocument, markdownLink, markdownTable, markdownText, SYNTHETIC_WARNING } from "./markdown";
import { nextStepOf } from "@/lib/domain/verdict/next-step";
import { oneLine, shorten } from "@/lib/base/text";
import { toIso } from "@/lib/base/time";
import { CAUSE_CAVEAT } from "@/lib/domain/verdict/verdict-words";

const rateInWords = (side: Rate) =>
  side.rate === null || !side.interval
    ? "no runs"
    : `${formatShare(side)} (${formatPercent(side.rate)}, likely ${formatInterval(side.interval)})`;

const noJobs = ({ jobs }: ChangeReport) =>
  `No data: no stored job matches ${jobs.join(" or ")}. Run "flakeproof sync" first.`;

export function changeAsText(change: ChangeReport): string {
  const { title, comparisons, missingHistory: missing } = change;
  const blocks = comparisons.map(({ job, summary, notes, before, after, evidence, error, now, claims }, index) =>
    [
      job,
      summary,
      ...[nextStepOf(comparisons[index]!) ?? []].flat(),
      ...notes,
      `Before    ${rateInWords(before)}`,
      `After     ${rateInWords(after)}`,
      `Evidence  ${formatEvidence(evidence.improved)} for improved, ${formatEvidence(evidence.regressed)} for regressed; 20 decides`,
      ...(error ? [`Error     "${change.error}". ${error.summary}`] : []),
      `Now       ${now.summary}`,
      ...claims.map(({ rate, note }) => `Claimed   ${formatPercent(rate)}${note ? ` (${note})` : ""}, not counted`),
    ]
      .map(oneLine)
      .join("\n  "),
  );
  const gap =
    missing?.blocksVerdict &&
    missing.commands &&
    `To add the runs from ${formatDate(missing.from)} to ${formatDate(missing.to)}:\n${missing.commands}`;
  return [
    oneLine(title),
    change.synthetic && SYNTHETIC_WARNING,
    ...(blocks.length > 0 ? [...blocks, CAUSE_CAVEAT] : [oneLine(noJobs(change))]),
    gap,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function verdictTable(comparisons: readonly ChangeComparison[]): string {
  const rows = comparisons.map(({ job, headline, relapsed, verdict, reliable, before, after, evidence }) => {
    const standing = relapsed ? ", relapsed since" : verdict === "improved" && reliable ? ", reliable" : "";
    const weight =
      verdict === "no-data" ? "none" : formatEvidence(evidence[verdict === "regressed" ? verdict : "improved"]);
    return [shorten(job, 150), headline + standing, rateInWords(before), rateInWords(after), weight].map(markdownText);
  });
  return markdownTable(["Job", "Verdict", "Before:", "After:", "Evidence (20 decides):"], rows);
}

/** GitHub fetches an image through its proxy, so there is none unless the address is the public one. */
export function chartImage(
  context: Context,
  { id, comparisons }: ChangeReport,
  base: string | undefined,
  query: Query,
): string | null {
  if (!base || base !== context.config.publicUrl) return null;
  // The proxy may keep an image for long, so its address changes with the figures.
  const v = shortHash(comparisons.map(({ after, relapsed }) => [after, relapsed])).slice(0, 8);
  return `!${markdownLink("The runs before and after", withQuery(`${base}/api/v1${changePath(id)}/chart.svg`, { ...query, v }))}`;
}

export function changeAsMarkdown(
  context: Context,
  change: ChangeReport,
  base: string | undefined,
  window: { from?: number; to?: number } = {},
): string {
  const { id, title, comparisons, asOf } = change;
  const query = { from: toIso(window.from), to: toIso(window.to), asOf: asOf ?? toIso(context.now) };
  const answers = comparisons.map(
    ({ job, summary, notes }) => `- **${markdownText(job)}**: ${markdownText([summary, ...notes].join(" "))}`,
  );
  return markdownDocument(
    `### ${linkerFor(base)(title, changePath(id, query))}`,
    change.synthetic && `**${SYNTHETIC_WARNING}**`,
    ...(comparisons.length > 0
      ? [answers.join("\n"), chartImage(context, change, base, query), verdictTable(comparisons), CAUSE_CAVEAT]
      : [markdownText(noJobs(change))]),
  );
}
