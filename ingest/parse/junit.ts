import { pMapIterable } from "p-map";
import { formatCount } from "@/lib/domain/format";
import { LIMITS } from "@/lib/domain/limits";
import { isProblem, Problem } from "@/lib/domain/problem";
import type { ReportSummary } from "@/lib/domain/run-record";
import { oneLine } from "@/lib/domain/text";
import { textOf, tooLarge, type Bytes } from "./bytes";
import { CaseReader, cleanName, type JUnitCase } from "./junit-case";
import { readXml } from "./xml";

export interface Report extends ReportSummary {
  /** Skipped cases are only counted. */
  cases: JUnitCase[];
}

/** A file whose bytes may have to be fetched more than once. */
export interface ReadableFile {
  path: string;
  size: number;
  read<T>(consume: (bytes: Bytes) => Promise<T>): Promise<T>;
}

const FILES_AT_ONCE = 8;
const ROOTS = ["testsuites", "testsuite"];

export const casesIn = ({ passed, failed, skipped }: ReportSummary): number => passed + failed + skipped;

const emptyReport = (path: string): Report => ({
  path: oneLine(path),
  passed: 0,
  failed: 0,
  skipped: 0,
  problem: null,
  cases: [],
});
const refused = (path: string, why: Problem): Report => ({
  ...emptyReport(path),
  problem: `${why.message}. None of its tests were read.`,
});
const tooManyCases = () =>
  new Problem("over-limit", `takes the run over the limit of ${formatCount(LIMITS.casesPerRun)} testcases`);

/** Reads a run's JUnit files, in order. A file that is broken or over a limit is reported, and costs no other. */
export async function readReports(files: readonly ReadableFile[], casesAlready = 0): Promise<Report[]> {
  let room = LIMITS.casesPerRun - casesAlready;
  const readOne = (file: ReadableFile) =>
    file.size > LIMITS.junitBytes
      ? refused(file.path, tooLarge(LIMITS.junitBytes))
      : file.read((bytes) => parseJUnit(file.path, bytes, () => room));
  const reports: Report[] = [];
  for await (const report of pMapIterable(files, readOne, { concurrency: FILES_AT_ONCE })) {
    const fits = casesIn(report) <= room;
    if (fits) room -= casesIn(report);
    reports.push(fits ? report : refused(report.path, tooManyCases()));
  }
  return reports;
}

/** Counts the testcase elements themselves, since the totals in headers are often wrong. */
export async function parseJUnit(
  path: string,
  bytes: Bytes,
  room: () => number = () => LIMITS.casesPerRun,
): Promise<Report> {
  const report = emptyReport(path);
  const suites: string[] = [];
  let depth = 0;
  let caseDepth = 0;
  let reader: CaseReader | null = null;

  function open(name: string, attributes: Record<string, string>): boolean {
    if (depth++ === 0 && !ROOTS.includes(name)) {
      throw new Problem("broken-file", `is not JUnit: its root element is <${cleanName(name).slice(0, 40)}>`);
    }
    if (reader) return depth === caseDepth + 1 ? reader.openChild(name, attributes) : reader.wantsText;
    if (name === "testsuite") suites.push(cleanName(attributes.name));
    if (name === "testcase") [reader, caseDepth] = [new CaseReader(suites.at(-1) ?? "", attributes), depth];
    return false;
  }

  function close(name: string): boolean {
    depth--;
    if (!reader) {
      if (name === "testsuite") suites.pop();
    } else if (depth === caseDepth) {
      reader.closeChild();
    } else if (depth < caseDepth) {
      add(reader.finish());
      reader = null;
    }
    return reader?.wantsText ?? false;
  }

  function add(testCase: JUnitCase | null): void {
    report[!testCase ? "skipped" : testCase.status === "failed" ? "failed" : "passed"]++;
    if (testCase) report.cases.push(testCase);
    if (casesIn(report) > room()) throw tooManyCases();
  }

  try {
    await readXml(textOf(bytes, LIMITS.junitBytes), { open, close, text: (piece) => reader?.addText(piece) });
    return report;
  } catch (error) {
    if (!isProblem(error, "broken-file", "over-limit")) throw error;
    // How much of a damaged gzip comes out depends on timing, and a run must read the same every time.
    if (error.code === "over-limit" || error.cause || casesIn(report) === 0) return refused(path, error);
    return { ...report, problem: `${oneLine(error.message)}. Only the tests before that point were read.` };
  }
}
