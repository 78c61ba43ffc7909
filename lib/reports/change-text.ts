import type { ChangeReport } from "../contracts/changes";
import type { Rate } from "../contracts/common";
import { formatDate, formatEvidence, formatInterval, formatPercent, formatShare } from "../domain/format";
import { changePath } from "../domain/links";
import { markdownLink, markdownText } from "../domain/markdown";
import { oneLine } from "../domain/text";
import { toIso } from "../domain/time";
import { CAUSE_CAVEAT } from "../domain/verdict-words";

const SYNTHETIC = "Synthetic data: these runs are invented.";

const rateInWords = (side: Rate) =>
  side.rate === null || !side.interval
    ? "no runs"
    : `${formatShare(side)} (${formatPercent(side.rate)}, likely ${formatInterval(side.interval)})`;

const noJobs = ({ jobs }: ChangeReport) =>
  `No data: no stored job matches ${jobs.join(" or ")}. Run "flakeproof sync" first.`;

export function changeAsText(change: ChangeReport): string {
  const { title, comparisons, missingHistory: missing } = change;
  const blocks = comparisons.map(({ job, summary, notes, before, after, evidence, error, now, claims }) =>
    [
      job,
      summary,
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
    change.synthetic && SYNTHETIC,
    ...(blocks.length > 0 ? [...blocks, CAUSE_CAVEAT] : [oneLine(noJobs(change))]),
    gap,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Every line starts with our own characters, so no name can make one a Prow command. */
export function changeAsMarkdown(
  change: ChangeReport,
  publicUrl: string | undefined,
  window: { from?: number; to?: number } = {},
): string {
  const { id, title, comparisons, asOf } = change;
  const link = publicUrl
    ? publicUrl + changePath(id, { from: toIso(window.from), to: toIso(window.to), asOf: asOf ?? toIso(Date.now()) })
    : null;
  const answers = comparisons.map(
    ({ job, summary, notes }) => `- **${markdownText(job)}**: ${markdownText([summary, ...notes].join(" "))}`,
  );
  const rows = comparisons.map(
    ({ job, headline, before, after, evidence }) =>
      `| ${[job, headline, rateInWords(before), rateInWords(after), formatEvidence(evidence.improved)].map(markdownText).join(" | ")} |`,
  );
  const table = ["| Job | Verdict | Before | After | Evidence (20 decides) |", "|---|---|--:|--:|--:|", ...rows].join(
    "\n",
  );
  const body = comparisons.length > 0 ? [answers.join("\n"), table, CAUSE_CAVEAT] : [markdownText(noJobs(change))];
  return [`### ${markdownLink(title, link)}`, change.synthetic && `**${SYNTHETIC}**`, ...body]
    .filter(Boolean)
    .join("\n\n");
}
