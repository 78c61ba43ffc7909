import pLimit from "p-limit";
import { pMapIterable } from "p-map";
import { formatCount } from "@/lib/base/format";
import { LIMITS, mebibytes, MIB } from "@/lib/base/limits";
import { isProblem, Problem } from "@/lib/base/problem";
import type { ReportSummary } from "@/lib/domain/run/run-record";
import { oneLine } from "@/lib/base/text";
import { textOf, tooLarge, type Bytes } from "./bytes";
import { CaseReader, cleanName, type JUnitCase } from "./junit-case";
import { readXml, type Attributes } from "./xml";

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
const OUTPUT = ["system-out", "system-err"];

/** Of the names and failure text that are kept, which a run holds in memory until it is stored. */
const TEXT_PER_RUN = 64 * MIB;
/** Once a file has this much, its further failures keep only their very ends, to leave room for the tests. */
const FULL_TEXT_PER_FILE = 16 * MIB;
const SHORT_TEXT_END = 256;

/** Many files are read side by side, so a large one is at first only measured. If it fits its run it is read again,
 * alone. A file that is over a limit thus never fills the memory. */
const SMALL_FILE = { cases: 10_000, text: 2 * MIB };
const ANY_FILE = { cases: Infinity, text: Infinity };
const oneAtATime = pLimit(1);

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

const emptyReport = (path: string): Report => ({
  path: oneLine(path),
  passed: 0,
  failed: 0,
  skipped: 0,
  problem: null,
  cases: [],
});
const refused = (path: string, why: Problem): Reading => ({
  report: { ...emptyReport(path), problem: `${why.message}. None of its tests were read.` },
  used: { cases: 0, text: 0 },
  isWhole: true,
});

/** Neighbours mostly share their suite and classname, which are then held once. */
function textIn({ suite, classname, name, message }: JUnitCase, previous?: JUnitCase): number {
  const shared =
    (suite === previous?.suite ? 0 : suite.length) + (classname === previous?.classname ? 0 : classname.length);
  return shared + name.length + (message?.length ?? 0);
}

const over = (limit: string) => new Problem("over-limit", `takes the run over the limit of ${limit}`);

function excessOf({ cases, text }: Usage, before: Usage): Problem | null {
  if (before.cases + cases > LIMITS.casesPerRun) return over(`${formatCount(LIMITS.casesPerRun)} testcases`);
  return before.text + text > TEXT_PER_RUN ? over(`${mebibytes(TEXT_PER_RUN)} of test names and failure text`) : null;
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

/** Reads a file for the first time, which only measures a large one. */
export type FirstReader = (file: ReadableFile, before: Usage) => Promise<Reading>;

export const readFirst: FirstReader = (file, before) => readFile(file, before, SMALL_FILE);
export const readFirstFrom = (path: string, bytes: Bytes, before: Usage) => parse(path, bytes, before, SMALL_FILE);

/** Reads a run's JUnit files, in order. A file that is broken or over a limit is reported, and costs no other. */
export async function readReports(
  files: readonly ReadableFile[],
  casesAlready = 0,
  reader = readFirst,
): Promise<Report[]> {
  const atStart = { cases: casesAlready, text: 0 };
  const total = { ...atStart };
  const measure = async (file: ReadableFile) => ({ file, first: await reader(file, atStart) });
  const reports: Report[] = [];
  for await (const { file, first } of pMapIterable(files, measure, { concurrency: FILES_AT_ONCE })) {
    const excess = excessOf(first.used, total);
    let reading = excess ? refused(file.path, excess) : first;
    if (!reading.isWhole) reading = await oneAtATime(() => readFile(file, total, ANY_FILE));
    reports.push(reading.report);
    total.cases += reading.used.cases;
    total.text += reading.used.text;
  }
  return reports;
}

async function readFile(file: ReadableFile, before: Usage, keep: Usage): Promise<Reading> {
  if (file.size > LIMITS.junitBytes) return refused(file.path, tooLarge(LIMITS.junitBytes));
  return file.read((bytes) => parse(file.path, bytes, before, keep));
}

/** Reads one file by itself. `room` is the number of testcases that its run can still take. */
export async function parseJUnit(path: string, bytes: Bytes, room = (): number => LIMITS.casesPerRun): Promise<Report> {
  return (await parse(path, bytes, { cases: LIMITS.casesPerRun - room(), text: 0 }, ANY_FILE)).report;
}

/** Counts the testcase elements themselves, since the totals in headers are often wrong. */
async function parse(path: string, bytes: Bytes, before: Usage, keep: Usage): Promise<Reading> {
  const report = emptyReport(path);
  const suites: string[] = [];
  const used = { cases: 0, text: 0 };
  let isWhole = true;
  let previous: JUnitCase | undefined;
  let depth = 0;
  let caseDepth = 0;
  let reader: CaseReader | null = null;

  function open(name: string, attributes: Attributes): boolean {
    if (depth++ === 0 && !ROOTS.includes(name)) {
      throw new Problem("broken-file", `is not JUnit: its root element is <${cleanName(name).slice(0, 40)}>`);
    }
    if (reader && depth === caseDepth + 1) return reader.openChild(name, attributes);
    // Surefire nests each attempt's output in its failure.
    if (reader) return reader.wantsText && !OUTPUT.includes(name);
    if (name === "testsuite") suites.push(cleanName(attributes("name")));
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
      add(reader.finish(used.text < FULL_TEXT_PER_FILE ? LIMITS.failureTextEnd : SHORT_TEXT_END));
      reader = null;
    }
    return reader?.wantsText ?? false;
  }

  function add(testCase: JUnitCase | null): void {
    report[!testCase ? "skipped" : testCase.status === "failed" ? "failed" : "passed"]++;
    used.cases++;
    if (testCase) {
      if (previous?.suite === testCase.suite) testCase.suite = previous.suite;
      if (previous?.classname === testCase.classname) testCase.classname = previous.classname;
      used.text += textIn(testCase, previous);
      previous = testCase;
      isWhole &&= report.cases.push(testCase) <= keep.cases && used.text <= keep.text;
      if (!isWhole) report.cases.length = 0;
    }
    const excess = excessOf(used, before);
    if (excess) throw excess;
  }

  try {
    await readXml(textOf(bytes, LIMITS.junitBytes), { open, close, text: (piece) => reader?.addText(piece) });
  } catch (error) {
    if (!isProblem(error, "broken-file", "over-limit")) throw error;
    // How much of a damaged gzip comes out depends on timing, and a run must read the same every time.
    if (error.code === "over-limit" || error.cause || casesIn(report) === 0) return refused(path, error);
    report.problem = `${oneLine(error.message)}. Only the tests before that point were read.`;
  }
  return { report, used, isWhole };
}
