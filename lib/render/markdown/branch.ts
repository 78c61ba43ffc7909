import { formatDate, formatShare, plural } from "@/lib/base/format";
import type { Context } from "@/lib/config/context";
import type { BranchReport } from "@/lib/contracts/board";
import type { ErrorReport } from "@/lib/contracts/errors";
import { commitUrl, errorPath, jobPath, testPath } from "@/lib/contracts/links";
import { inARow } from "../words/board-row-words";
import { githubDoubt, leftInWords, presubmitInWords } from "../words/board-words";
import { legInWords } from "../words/leg-words";
import { stateInWords } from "../words/life-words";
import { newestStartInWords } from "../words/sync-words";
import { linkerFor, markdownDocument, markdownLink, markdownTable, markdownText, warningsOf } from "./markdown";

/** A GitHub comment holds 65,536 characters. */
const MOST_JOBS = 60;
const MOST_ROWS = 20;

/** A section that lists the first of its items, and counts the rest of `all`. */
function section<Item>(
  title: string,
  items: readonly Item[],
  most: number,
  list: (items: Item[]) => string,
  all = items.length,
) {
  const rest = all > most ? `\n\nAnd ${plural(all - most, "more", "more")}.` : "";
  return items.length > 0 && `### ${title}\n\n${list(items.slice(0, most))}${rest}`;
}

function resultOf(row: BranchReport["jobs"][number]): string {
  const { latest, streak, withoutResult } = row;
  if (withoutResult)
    return `**no result since ${formatDate(withoutResult.since)}**, ${plural(withoutResult.runs, "run")}`;
  const outcome = markdownLink(latest.outcome, latest.url);
  const result = streak > 0 ? `**${outcome}**${streak > 1 ? `, ${inARow(streak)}` : ""}` : outcome;
  const left = leftInWords(row);
  return left ? `${result}. ${markdownText(left)}` : result;
}

function issuesOf({ issues }: ErrorReport, { github }: BranchReport): string {
  const linked = issues.filter(({ match }) => match === "linked");
  const links = linked.map(
    ({ url, number, state }) =>
      markdownLink(number ? `#${number}` : "issue", url) + (state === "closed" ? " (closed)" : ""),
  );
  return links.join(", ") || (github.status === "read" ? "none linked" : "not known");
}

/** A branch's status, to paste into a release issue. */
export function branchAsMarkdown(_context: Context, report: BranchReport, base: string | undefined): string {
  const { branch, summary, newestAt, jobs, errors, failingPresubmits, stoppedTests } = report;
  const link = linkerFor(base);
  const doubt = errors.length > 0 && githubDoubt(report.github);
  return markdownDocument(
    `## CI on ${markdownText(branch)}`,
    warningsOf(report),
    markdownText(summary) + (newestAt ? ` ${newestStartInWords(newestAt)}` : ""),
    section("Jobs", jobs, MOST_JOBS, (rows) =>
      markdownTable(
        ["Job", "Latest result", "Started", "Commit", "Passed in 30 days:"],
        rows.map((row) => [
          link(row.job, jobPath(row.job)) +
            (legInWords(row) && ` (${markdownText(legInWords(row))})`) +
            (row.blocking ? ", **blocking**" : ""),
          resultOf(row),
          formatDate(row.latest.at),
          row.latest.commit
            ? markdownLink(row.latest.commit.slice(0, 7), commitUrl(row.latest, row.latest.commit))
            : "not recorded",
          row.passed + row.failed > 0 ? formatShare(row) : "no runs",
        ]),
      ),
    ),
    section("Presubmits that fail across PRs", failingPresubmits, MOST_ROWS, (rows) =>
      rows.map((row) => `- ${link(row.job, jobPath(row.job))} ${presubmitInWords(row)}`).join("\n"),
    ),
    section(
      "Open errors",
      errors,
      MOST_ROWS,
      (rows) =>
        markdownTable(
          ["Error", "State", "Runs:", "Last seen", "Issue"],
          rows.map((error) => [
            link(error.title, errorPath(error.id)),
            stateInWords(error),
            String(error.runs),
            formatDate(error.lastSeen),
            issuesOf(error, report),
          ]),
        ),
      report.totals.errors,
    ),
    doubt && markdownText(doubt),
    section("Tests that stopped running", stoppedTests, MOST_ROWS, (rows) =>
      rows
        .map(
          ({ job, id, name, since }) =>
            `- Since ${formatDate(since)}, in ${markdownText(job)}: ${link(name, testPath(id, { job }))}`,
        )
        .join("\n"),
    ),
  );
}
