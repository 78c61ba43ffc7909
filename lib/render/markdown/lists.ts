import { formatCount, formatPart, formatShare, formatTime, plural } from "@/lib/base/format";
import type { Context } from "@/lib/config/context";
import type { CrossJobPage } from "@/lib/contracts/common";
import type { Errors, ErrorsQuery } from "@/lib/contracts/errors";
import type { Search } from "@/lib/contracts/explore";
import type { JobReport } from "@/lib/contracts/jobs";
import { changePath, errorPath, jobPath, runPath, testPath } from "@/lib/contracts/links";
import type { RunDetail } from "@/lib/contracts/run-detail";
import type { Tests, TestDetail } from "@/lib/contracts/tests";
import { unexplainedInWords } from "../words/board-words";
import { jobInWords } from "../words/job-words";
import { runInWords } from "../words/run-words";
import { searchedSinceInWords } from "../words/search-words";
import { failuresInWords, kindInWords, testInWords } from "../words/test-words";
import { markdownList } from "./board";
import { moreInWords } from "./data";
import { errorTable } from "./error";
import {
  linkerFor,
  markdownDocument,
  markdownLink,
  markdownSentence,
  markdownTable,
  markdownText,
  warningsOf,
} from "./markdown";

type Base = string | undefined;

export function errorsAsMarkdown(_context: Context, list: Errors, base: Base, { job, group }: ErrorsQuery): string {
  const { items, nextCursor, unexplainedRuns } = list;
  return markdownDocument(
    "## Errors, costliest first",
    warningsOf(list),
    items.length > 0 ? errorTable(items, base, { job, group }) : "None.",
    unexplainedRuns > 0 && unexplainedInWords(unexplainedRuns),
    nextCursor && moreInWords(nextCursor),
  );
}

export function testsAsMarkdown(_context: Context, list: Tests, base: Base): string {
  const rows = list.items.map((test) => [
    linkerFor(base)(test.name, testPath(test.id)),
    test.kind ? kindInWords(test.kind, test.jobs) : "",
    failuresInWords(test),
    formatCount(test.failedRuns),
  ]);
  return markdownDocument(
    "## Failing tests",
    warningsOf(list),
    rows.length > 0 ? markdownTable(["Test", "Kind", "Failed or flaky:", "Failed runs:"], rows) : "None.",
    list.nextCursor && moreInWords(list.nextCursor),
  );
}

export function testAsMarkdown(_context: Context, test: TestDetail, base: Base): string {
  const link = linkerFor(base);
  const said = testInWords(test);
  const jobs = test.byJob.filter(({ hit }) => hit > 0);
  return markdownDocument(
    `## ${link(test.name, testPath(test.id))}`,
    warningsOf(test),
    markdownSentence(said),
    said.grounds && markdownText(said.grounds),
    markdownList(
      "Jobs",
      jobs.map(({ job, hit, runs }) => `${link(job, jobPath(job))}: ${formatPart(hit, runs, "run")}`),
      10,
    ),
    markdownList(
      "Errors",
      test.errors.map(({ id, title, hit }) => `${link(title, errorPath(id))}: ${plural(hit, "run")}`),
      5,
    ),
  );
}

export function searchAsMarkdown(_context: Context, found: Search, base: Base): string {
  const link = linkerFor(base);
  // With no link, it takes the ID to ask for one of them.
  const named = (items: readonly { id: string; title: string }[], pathOf: (id: string) => string) =>
    items.map(({ id, title }) => `${link(title, pathOf(id))} (${markdownText(pathOf(id))})`);
  const runs = found.runs.map(
    ({ job, buildId, outcome }) => `${link(`${job} ${buildId}`, runPath(job, buildId))}: ${outcome}`,
  );
  return markdownDocument(
    warningsOf(found),
    markdownDocument(
      found.page && `That is ${link(found.page, found.page)}.`,
      markdownList("Changes", named(found.changes, changePath), 10),
      markdownList(
        "Jobs",
        found.jobs.map((job) => link(job, jobPath(job))),
        10,
      ),
      markdownList("Errors", named(found.errors, errorPath), 10),
      markdownList("Tests", named(found.tests, testPath), 10),
      markdownList("Runs", runs, 10),
      found.searchedSince && searchedSinceInWords(found.searchedSince),
    ) || "Nothing matches.",
  );
}

export function jobsAsMarkdown(
  { config }: Context,
  { items, nextCursor, complete }: CrossJobPage<JobReport>,
  base: Base,
): string {
  const rows = items.map((job) => [
    linkerFor(base)(job.name, jobPath(job.name)),
    markdownText(jobInWords(job, config.target).headline) + (job.stale ? ", stale" : ""),
    job.window.rate === null ? "no runs" : formatShare(job.window),
  ]);
  return markdownDocument(
    "## Jobs, worst first",
    warningsOf({ synthetic: items.some(({ synthetic }) => synthetic), complete }),
    rows.length > 0 ? markdownTable(["Job", "Status", "Passed:"], rows) : "None.",
    nextCursor && moreInWords(nextCursor),
  );
}

export function runAsMarkdown(_context: Context, run: RunDetail, base: Base): string {
  const link = linkerFor(base);
  const { job, buildId, url, errors, tests, lastPass } = run;
  const failed = tests.filter(({ status }) => status !== "passed");
  return markdownDocument(
    `## ${link(`${job} ${buildId}`, runPath(job, buildId))}`,
    warningsOf(run),
    [
      `${markdownSentence(runInWords(run))} It started on ${formatTime(run.at)}.`,
      lastPass && markdownText(lastPass.summary),
      url && `${markdownLink("Its logs", url)}.`,
    ]
      .filter(Boolean)
      .join(" "),
    markdownList(
      "Errors, likeliest root first",
      errors.map(({ id, title }) => link(title, errorPath(id))),
      10,
    ),
    markdownList(
      "Tests",
      failed.map(({ id, name, status }) => `${link(name, testPath(id))}: ${status}`),
      10,
    ),
  );
}
