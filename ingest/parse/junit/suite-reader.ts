import { clipFailureText } from "@/lib/base/text";
import { CaseReader, cleanName, isOutput, type JUnitCase } from "../junit-case";
import type { Attributes } from "../xml";
import { append, needsOutput, withOutput } from "./failure-text";
import { explainSubtests } from "./go-subtests";

const SCOPE_LENGTH = 200;

/** Gathers one testsuite element, or a file's root, since some results can be read only beside their neighbours. */
export class SuiteReader {
  readonly name: string;
  readonly scope: string;
  cases: JUnitCase[] = [];
  /** Reads the failures that no testcase holds. */
  ownFailure: CaseReader | null = null;
  private readonly host: string;
  /** Its name and those of the suites around it. */
  private readonly path: string[];
  private wantsOutput: boolean | undefined;
  private output = "";

  constructor(element: string, attributes: Attributes, outer?: SuiteReader) {
    const isRoot = element === "testsuites";
    this.name = isRoot ? "" : cleanName(attributes("name"));
    this.host = cleanName(attributes("hostname")) || (outer?.host ?? "");
    this.path = [...(outer?.path ?? []), this.name.slice(-SCOPE_LENGTH)].filter(Boolean);
    this.scope = cleanName([this.host, ...(outer?.path ?? [])].filter(Boolean).join(", ").slice(0, SCOPE_LENGTH));
  }

  /** Returns what takes the text of a child other than a testcase, if it is wanted. */
  openChild(name: string, attributes: Attributes): ((piece: string) => void) | null {
    if (name === "failure" || name === "error") {
      const named: Attributes = (key) => (key === "name" || key === "classname" ? this.name : undefined);
      const reader = (this.ownFailure ??= new CaseReader(this.name, named));
      reader.openChild(name, attributes);
      return (piece) => reader.addText(piece);
    }
    // A suite's output can be long, and mostly comes after its cases, which tell whether it is needed.
    if (!isOutput(name) || !(this.wantsOutput ??= this.cases.length === 0 || this.unexplainedFailure() !== null))
      return null;
    this.output = append(this.output, "\n");
    return (piece) => (this.output = append(this.output, piece));
  }

  /** Whether `noteSkip` has any use for the next skipped test. */
  get mindsSkip(): boolean {
    const last = this.cases.at(-1);
    return last?.status === "passed" && isFromPytest(last);
  }

  /** A pytest test that was skipped on its rerun had failed first, so its empty testcase is no clean pass. */
  noteSkip(attributes: Attributes): void {
    if (!this.mindsSkip) return;
    const last = this.cases.at(-1)!;
    if (last.name === attributes("name") && last.classname === attributes("classname"))
      Object.assign(last, { status: "flaky", message: "" });
  }

  /** Corrects the cases once all are known. `textEnd` is asked for each text that is handed on, with its length. */
  settle(textEnd: (length: number) => number): void {
    const explain = (testCase: JUnitCase, text: string) =>
      (testCase.message = clipFailureText(text, textEnd(text.length)));
    const unexplained = this.output && this.unexplainedFailure();
    if (unexplained) explain(unexplained, withOutput(unexplained.message ?? "", this.output));
    for (const [testCase, text] of explainSubtests(this.failures())) explain(testCase, text);
    markPytestReruns(this.cases);
  }

  private failures(): JUnitCase[] {
    return this.cases.filter(({ status }) => status === "failed");
  }

  /** Bazel puts a test's log in its suite. With several failures, there is no telling whose the output is. */
  private unexplainedFailure(): JUnitCase | null {
    const failures = this.failures();
    return failures.length === 1 && needsOutput(failures[0]!.message ?? "") ? failures[0]! : null;
  }
}

/** A project can rename pytest's suite, but seldom its `test_` functions in their `test` modules. */
const isFromPytest = ({ suite, classname, name }: JUnitCase) =>
  suite === "pytest" || (name.startsWith("test_") && /(?:^|\.)tests?[_.]|_test(?:\.|$)/.test(classname));

/** pytest-rerunfailures writes each failed attempt as an empty testcase, and only the last attempt's true result. */
function markPytestReruns(cases: readonly JUnitCase[]): void {
  const latest = new Map<string, JUnitCase>();
  for (const testCase of cases) {
    if (!isFromPytest(testCase)) continue;
    const key = `${testCase.classname}\n${testCase.name}`;
    const earlier = latest.get(key);
    if (earlier?.status === "passed") Object.assign(earlier, { status: "failed", message: "" });
    latest.set(key, testCase);
  }
}
