import { formatCount, formatDate, formatPercent, formatShare, plural } from "@/lib/base/format";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { changePath, jobPath, testPath } from "@/lib/contracts/links";
import type { Digest } from "@/lib/contracts/pasting";
import type { NewsKind } from "@/lib/domain/news/news";
import { total } from "@/lib/stats/counts";
import { withLeg } from "../words/leg-words";
import { onBranch } from "../words/shared-words";
import { errorTable } from "./error";
import { linkerFor, markdownDocument, markdownLink, markdownText, warningsOf } from "./markdown";

const MAX_SHIFTS = 20;
const MAX_LINES = 20;

const NEWS_SECTIONS: [title: string, kind: NewsKind][] = [
  ["Outages", "outage"],
  ["Failing", "failing"],
  ["Without results", "no-result"],
  ["Tests that got worse", "regression"],
  ["Errors that came back", "returned"],
  ["Errors that are gone", "gone"],
  ["Recovered", "recovered"],
];

/** A section that is left out when it has nothing to list. */
function listSection(title: string, lines: readonly string[]): string | false {
  const shown =
    lines.length > MAX_LINES
      ? [...lines.slice(0, MAX_LINES), `And ${formatCount(lines.length - MAX_LINES)} more.`]
      : lines;
  return lines.length > 0 && `### ${title}\n\n${shown.map((line) => `- ${line}`).join("\n")}`;
}

/** An issue's address ends the news of an error. As plain text it would be broken, so that it links nothing. */
function withIssueLink(detail: string): string {
  const [, words, url] = /^(.*) Issue: (https?:\/\/[^\s…]+)$/s.exec(detail) ?? [];
  return url ? `${markdownText(words!)} ${markdownLink("Its issue", url)}.` : markdownText(detail);
}

export function digestAsMarkdown(
  context: Context,
  digest: Digest,
  base: string | undefined,
  query: { to?: number; asOf?: number; group?: string },
): string {
  const { from, to, jobs, worstErrors, newErrors, totals, shifts, decided } = digest;
  const link = linkerFor(base);
  const asOf = toIso(Math.min(query.to ?? Infinity, query.asOf ?? query.to ?? context.now));
  const section = (title: string, body: string | false) => `### ${title}\n\n${body || "None."}`;
  const shiftLines = shifts.slice(0, MAX_SHIFTS).map(({ job, branch, labels, at, before, after, commits }) => {
    const rates = `${formatPercent(before.rate!)} (${formatShare(before)}) to ${formatPercent(after.rate!)} (${formatShare(after)})`;
    const range = commits?.url ? `, after ${markdownLink("these commits", commits.url)}` : "";
    return `- On ${formatDate(at)}, ${link(withLeg(job, labels), jobPath(job, { at, asOf }))}${markdownText(onBranch(branch))} went from ${rates}${range}.`;
  });
  const verdictLines = decided.map(
    ({ id, title, reliable, summary }) =>
      `- ${link(title, changePath(id, { asOf }))}. ${markdownText(summary)}${reliable ? " Reliable too." : ""}`,
  );
  const newsSections = NEWS_SECTIONS.map(([heading, kind]) => {
    const news = digest.news.filter((one) => one.kind === kind);
    return listSection(
      heading,
      news.map(({ title, path, detail }) => `${link(title, path)}. ${withIssueLink(detail)}`),
    );
  });
  const stoppedLines = digest.stoppedTests.map(
    ({ id, name, job, since, wasFailing }) =>
      `${link(name, testPath(id))}, in ${markdownText(job)} since ${formatDate(since)}.${wasFailing ? " It was failing." : ""}`,
  );
  return markdownDocument(
    `## CI${query.group ? ` of ${markdownText(query.group)}` : ""} from ${formatDate(from)} to ${formatDate(to)}`,
    warningsOf(digest),
    total(digest) > 0 ? `${formatShare(digest)} runs passed, in ${plural(jobs, "job")}.` : "No run passed or failed.",
    ...newsSections,
    listSection("Tests that stopped running", stoppedLines),
    section(
      "Errors that cost most",
      worstErrors.length > 0 && errorTable(worstErrors, base, { from, to, group: query.group }),
    ),
    section("New errors", newErrors.length > 0 && errorTable(newErrors, base, { from, to, group: query.group })),
    totals.newErrors > newErrors.length && `And ${plural(totals.newErrors - newErrors.length, "more new error")}.`,
    section("Jobs that shifted", shiftLines.join("\n")),
    shifts.length > MAX_SHIFTS && `And ${plural(shifts.length - MAX_SHIFTS, "more shift")}.`,
    section("Changes that were decided", verdictLines.join("\n")),
  );
}
