import { formatCount, formatDate, plural } from "@/lib/base/format";
import type { Context } from "@/lib/config/context";
import type { Board, BoardQuery } from "@/lib/contracts/board";
import { errorPath, jobPath, testPath } from "@/lib/contracts/links";
import type { Regression, Regressions } from "@/lib/contracts/regressions";
import { countJobs } from "@/lib/judge/status/status";
import { titlesOfRows } from "@/lib/reports/board/board-errors";
import { runsInJobs, streakEndInWords } from "../words/board-row-words";
import { longRedInWords } from "../words/board-words";
import { withLeg } from "../words/leg-words";
import { companyInWords, riseInWords } from "../words/regression-words";
import { sentences } from "../words/shared-words";
import { newestStartInWords } from "../words/sync-words";
import { linkerFor, markdownDocument, markdownText, warningsOf } from "./markdown";

const MOST_ROWS = 15;
const MOST_NEWS = 5;

type Base = string | undefined;

/** A section that is left out when it has no lines. `all` counts those that are not given too. */
export function markdownList(
  title: string,
  lines: readonly string[],
  most: number,
  all = lines.length,
): string | false {
  const shown = lines.slice(0, most);
  if (all > shown.length) shown.push(`And ${formatCount(all - shown.length)} more.`);
  return lines.length > 0 && `### ${title}\n\n${shown.map((line) => `- ${line}`).join("\n")}`;
}

function regressionLine(item: Regression, base: Base): string {
  const link = linkerFor(base);
  const { tests, jobs, errors, owner } = item;
  const where = jobs.length > 2 ? plural(jobs.length, "job") : jobs.map((job) => link(job, jobPath(job))).join(" and ");
  return sentences(
    `${link(tests[0]!.name, testPath(tests[0]!.id))}.`,
    riseInWords(item),
    companyInWords(item),
    `In ${where}.`,
    item.onset && markdownText(item.onset.text),
    owner && `Owner: ${markdownText(owner)}.`,
    errors[0] && `Error: ${link(errors[0].title, errorPath(errors[0].id))}`,
  );
}

export function regressionsAsMarkdown(_context: Context, report: Regressions, base: Base): string {
  const others = ({ tests }: Regression) =>
    tests.slice(1).map(({ id, name }) => `\n  - ${linkerFor(base)(name, testPath(id))}`);
  return markdownDocument(
    `## ${report.summary}`,
    warningsOf(report),
    report.items.map((item) => `- ${regressionLine(item, base)}${others(item).join("")}`).join("\n"),
  );
}

export async function boardAsMarkdown(_context: Context, board: Board, base: Base, { group }: BoardQuery) {
  const { failing, newErrors, returned, regressions, totals, newestAt } = board;
  const link = linkerFor(base);
  const rows = failing.filter(({ blocking, longRed }) => blocking || !longRed);
  const titles = await titlesOfRows(rows.slice(0, MOST_ROWS));
  const failingLines = rows.map(({ job, labels, branch, blocking, kind, streak, since, errorIds: [id = ""] }) => {
    const runs = `${plural(streak, "run")} ${kind === "failing" ? "failed" : "without a result"} since ${formatDate(since)}.`;
    const error = titles.has(id) ? ` ${link(titles.get(id)!, errorPath(id))}` : "";
    const where = branch && board.branches.length > 1 ? ` on ${markdownText(branch)}` : "";
    return `${blocking ? "**Blocking:** " : ""}${link(withLeg(job, labels), jobPath(job))}${where}: ${runs}${error}`;
  });
  const errorLines = (errors: Board["newErrors"]) =>
    errors.map(({ id, title, runs, jobs, onset }) =>
      `${link(title, errorPath(id))}: ${runsInJobs(runs, jobs)}. ${markdownText(onset?.text ?? "")}`.trim(),
    );
  const stoppedLines = board.stopped.map(
    (row) => `${link(withLeg(row.job, row.labels), jobPath(row.job))}: ${streakEndInWords(row)}.`,
  );
  const outageLines = board.outages.map(
    ({ from, text, jobs }) => `${formatDate(from)}, ${plural(jobs.length, "job")}: ${markdownText(text)}`,
  );
  return markdownDocument(
    `## ${group ? `${markdownText(group)}: ` : ""}${markdownText(board.summary)}`,
    warningsOf(board),
    newestAt && newestStartInWords(newestAt),
    markdownList("Failing now", failingLines, MOST_ROWS),
    rows.length < failing.length && longRedInWords(countJobs(failing.filter((row) => !rows.includes(row)))),
    markdownList(
      "Tests that got worse",
      regressions.map((item) => regressionLine(item, base)),
      MOST_NEWS,
      totals.regressions,
    ),
    markdownList("New errors", errorLines(newErrors), MOST_NEWS, totals.newErrors),
    markdownList("Errors that came back", errorLines(returned), MOST_NEWS, totals.returned),
    markdownList("Stopped running while failing", stoppedLines, MOST_NEWS),
    markdownList("Outages", outageLines.toReversed(), MOST_NEWS),
  );
}
