import { formatCount } from "@/lib/base/format";
import { LIMITS, mebibytes, MIB } from "@/lib/base/limits";
import { Problem } from "@/lib/base/problem";
import { oneLine } from "@/lib/base/text";
import type { ReportSummary } from "@/lib/domain/run/run-record";
import type { JUnitCase } from "../junit-case";

/** Of the names and failure text that are kept, which a run holds in memory until it is stored. */
const TEXT_PER_RUN = 64 * MIB;

export interface Report extends ReportSummary {
  /** Skipped cases are only counted. */
  cases: JUnitCase[];
  /** Its runner leaves out failed attempts, so a repeated name is never a retry. */
  listsTestsOnce?: boolean;
  isNotUtf8?: boolean;
  /** Why a suite failed, where that is no test's doing. */
  stopReason?: string;
  /** The end of a log, in an upload's part that is no JUnit file. */
  log?: string;
}

/** What a file takes of its run's limits. */
export interface Usage {
  cases: number;
  text: number;
}

export interface Reading {
  report: Report;
  used: Usage;
  /** Whether the report holds its cases, and not just their counts. */
  isWhole: boolean;
}

export const casesIn = ({ passed, failed, skipped }: ReportSummary): number => passed + failed + skipped;

export const emptyReport = (path: string): Report => ({
  path: oneLine(path),
  passed: 0,
  failed: 0,
  skipped: 0,
  problem: null,
  cases: [],
});
export const refused = (path: string, why: Problem): Reading => ({
  report: { ...emptyReport(path), problem: `${why.message}. None of its tests were read.` },
  used: { cases: 0, text: 0 },
  isWhole: true,
});

const over = (limit: string) => new Problem("over-limit", `takes the run over the limit of ${limit}`);

export function excessOf({ cases, text }: Usage, before: Usage): Problem | null {
  if (before.cases + cases > LIMITS.casesPerRun) return over(`${formatCount(LIMITS.casesPerRun)} testcases`);
  return before.text + text > TEXT_PER_RUN ? over(`${mebibytes(TEXT_PER_RUN)} of test names and failure text`) : null;
}

/** Neighbours mostly share their suite and classname, which are then held once. */
export function textIn({ suite, scope = "", classname, name, message }: JUnitCase, previous?: JUnitCase): number {
  const shared =
    (scope === previous?.scope ? 0 : scope.length) +
    (suite === previous?.suite ? 0 : suite.length) +
    (classname === previous?.classname ? 0 : classname.length);
  return shared + name.length + (message?.length ?? 0);
}

/** The limit of a run that these reports break together, if any. */
export function excessOfReports(reports: readonly Report[]): Problem | null {
  const used = { cases: 0, text: 0 };
  for (const report of reports) {
    used.cases += casesIn(report);
    report.cases.forEach((testCase, index) => (used.text += textIn(testCase, report.cases[index - 1])));
  }
  return excessOf(used, { cases: 0, text: 0 });
}
