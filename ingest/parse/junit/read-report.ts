import { LIMITS, MIB } from "@/lib/base/limits";
import { isProblem, Problem } from "@/lib/base/problem";
import { oneLine } from "@/lib/base/text";
import { asStopReason } from "@/lib/domain/failure/victims";
import { textOf, type Bytes } from "../bytes";
import { CaseReader, cleanName, isOutput, type JUnitCase } from "../junit-case";
import { readXml, type Attributes } from "../xml";
import { casesIn, emptyReport, excessOf, refused, textIn, type Reading, type Usage } from "./report";
import { SuiteReader } from "./suite-reader";

const ROOTS = ["testsuites", "testsuite"];
/** The names that jest-junit and Vitest give their root. */
const LISTS_TESTS_ONCE = ["jest tests", "vitest tests"];

/** Once a file has this much, its further failures keep only their very ends, to leave room for the tests. */
const FULL_TEXT_PER_FILE = 16 * MIB;
const SHORT_TEXT_END = 256;

const ATTRIBUTES = String.raw`(?: [\w-]{1,40}="[^"<]*"){0,16} ?`;
/** Nine in ten of a conformance run's cases are like this. */
const PLAIN_SKIP = new RegExp(
  `<testcase${ATTRIBUTES}>[ \\t\\n]*<skipped${ATTRIBUTES}(?:/>|>[^<]*</skipped>)[ \\t\\n]*</testcase>[ \\t\\n]*`,
  "g",
);

/** Counts the testcase elements themselves, since the totals in headers are often wrong. */
export async function readReport(path: string, bytes: Bytes, before: Usage, keep: Usage): Promise<Reading> {
  const report = emptyReport(path);
  const suites: { suite: SuiteReader; depth: number }[] = [];
  const used = { cases: 0, text: 0 };
  let isWhole = true;
  let kept = 0;
  let previous: JUnitCase | undefined;
  let depth = 0;
  let caseDepth = 0;
  let reader: CaseReader | null = null;
  /** Takes the text of a suite's own failure or output. */
  let suiteText: ((piece: string) => void) | null = null;
  const textEnd = () => (used.text < FULL_TEXT_PER_FILE ? LIMITS.failureTextEnd : SHORT_TEXT_END);

  function open(name: string, attributes: Attributes): boolean {
    if (depth++ === 0) {
      if (!ROOTS.includes(name))
        throw new Problem("broken-file", `is not JUnit: its root element is <${cleanName(name).slice(0, 40)}>`);
      if (LISTS_TESTS_ONCE.includes(attributes("name") ?? "")) report.listsTestsOnce = true;
    }
    if (reader && depth === caseDepth + 1) return reader.openChild(name, attributes);
    // Surefire nests each attempt's output in its failure.
    if (reader) return reader.wantsText && !isOutput(name);
    const outer = suites.at(-1);
    if (ROOTS.includes(name)) suites.push({ suite: new SuiteReader(name, attributes, outer?.suite), depth });
    else if (name === "testcase") [reader, caseDepth] = [new CaseReader(outer!.suite.name, attributes), depth];
    else if (name === "property") noteProperty(attributes);
    else if (depth === outer!.depth + 1) suiteText = outer!.suite.openChild(name, attributes);
    return suiteText !== null;
  }

  function noteProperty(attributes: Attributes): void {
    const reason = attributes("name") === "SpecialSuiteFailureReason" && cleanName(attributes("value"));
    if (reason) report.stopReason ??= asStopReason(reason);
  }

  function close(): boolean {
    const { suite, depth: suiteDepth } = suites.at(-1)!;
    depth--;
    if (reader && depth === caseDepth) {
      reader.closeChild();
    } else if (reader && depth < caseDepth) {
      add(suite, reader);
      reader = null;
    } else if (!reader && depth === suiteDepth) {
      suite.ownFailure?.closeChild();
      suiteText = null;
    } else if (depth < suiteDepth) {
      closeSuite();
    }
    return reader?.wantsText ?? suiteText !== null;
  }

  function closeSuite(): void {
    const { suite } = suites.pop()!;
    if (suite.ownFailure) add(suite, suite.ownFailure);
    suite.settle((length) => {
      const end = textEnd();
      used.text += Math.min(length, 2 * end);
      checkUsage();
      return end;
    });
    if (isWhole) for (const testCase of suite.cases) report.cases.push(testCase);
  }

  function add(suite: SuiteReader, finished: CaseReader): void {
    const testCase = finished.finish(textEnd());
    report[!testCase ? "skipped" : testCase.status === "failed" ? "failed" : "passed"]++;
    used.cases++;
    if (testCase) {
      testCase.scope = suite.scope;
      if (previous?.suite === testCase.suite) testCase.suite = previous.suite;
      if (previous?.classname === testCase.classname) testCase.classname = previous.classname;
      used.text += textIn(testCase, previous);
      previous = testCase;
      kept++;
      if (isWhole) suite.cases.push(testCase);
    } else suite.noteSkip(finished.attributes);
    checkUsage();
  }

  function takeSkip(): boolean {
    if (reader || suites.at(-1)!.suite.mindsSkip) return false;
    report.skipped++;
    used.cases++;
    checkUsage();
    return true;
  }

  function checkUsage(): void {
    if (isWhole && (kept > keep.cases || used.text > keep.text)) {
      isWhole = false;
      for (const holder of [report, ...suites.map(({ suite }) => suite)]) holder.cases = [];
    }
    const excess = excessOf(used, before);
    if (excess) throw excess;
  }

  try {
    const text = textOf(bytes, LIMITS.junitBytes, () => (report.isNotUtf8 = true));
    const addText = (piece: string) => (reader ? reader.addText(piece) : suiteText?.(piece));
    const shortcut = { mark: "<skipped", pattern: PLAIN_SKIP, take: takeSkip };
    await readXml(text, { open, close, text: addText, shortcut }).catch((error: unknown) => {
      // A file that breaks off still gives the cases of its open suites.
      if (isProblem(error, "broken-file")) while (suites.length > 0) closeSuite();
      throw error;
    });
  } catch (error) {
    if (!isProblem(error, "broken-file", "over-limit")) throw error;
    // How much of a damaged gzip comes out depends on timing, and a run must read the same every time.
    if (error.code === "over-limit" || error.cause || casesIn(report) === 0) return refused(path, error);
    report.problem = `${oneLine(error.message)}. Only the tests before that point were read.`;
  }
  return { report, used, isWhole };
}
