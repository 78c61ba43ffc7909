import { isEcho } from "@/lib/domain/failure/describe-error";
import type { RunRecord, TestResult } from "@/lib/domain/run/run-record";
import { isSuiteNode, withoutLabels } from "@/lib/domain/run/test-identity";
import type { Report } from "./junit";
import type { JUnitCase } from "./junit-case";

/** What a run's record says of its JUnit files. */
export function summariseReports(reports: readonly Report[]): Pick<RunRecord, "reports" | "tests" | "warnings"> {
  return {
    reports: reports.map(({ cases, ...summary }) => summary),
    tests: mergeTests(reports.map(({ cases }) => cases)),
    warnings: reports.flatMap(({ path, problem }) => (problem ? `${path} ${problem}` : [])),
  };
}

/** One result for each test, from all its appearances in a run's files. */
export function mergeTests(files: readonly (readonly JUnitCase[])[]): TestResult[] {
  const tests: TestResult[] = [];
  const byClassname = new Map<string, Map<string, TestResult>>();
  for (const cases of files) {
    const identities = identitiesOf(cases);
    for (const [index, testCase] of cases.entries()) {
      const { suite, classname, name, status, seconds, message } = testCase;
      const identity = identities[index]!;
      const known = within(byClassname, classname);
      if (known.has(identity)) {
        absorb(known.get(identity)!, testCase);
      } else {
        tests.push({ identity, suite, classname, name, status, seconds, message });
        known.set(identity, tests.at(-1)!);
      }
    }
  }
  return tests;
}

/** Ginkgo lists each spec once, so two in one file that differ only in their brackets are two tests, and keep them. */
function identitiesOf(cases: readonly JUnitCase[]): string[] {
  const bareNames = cases.map(({ name }) => withoutLabels(name));
  /** For each bare name, its one spelling, or `null` if it has several. */
  const spellings = new Map<string, Map<string, string | null>>();
  cases.forEach(({ classname, name }, index) => {
    if (!name.startsWith("[It]")) return;
    const inClass = within(spellings, classname);
    const known = inClass.get(bareNames[index]!);
    if (known !== name) inClass.set(bareNames[index]!, known === undefined ? name : null);
  });
  return bareNames.map((bare, index) => {
    const { classname, name } = cases[index]!;
    return spellings.get(classname)?.get(bare) === null ? name : bare;
  });
}

/** Tests are kept in two levels, since a joined key would copy every name. */
function within<T>(byClassname: Map<string, Map<string, T>>, classname: string): Map<string, T> {
  if (!byClassname.has(classname)) byClassname.set(classname, new Map());
  return byClassname.get(classname)!;
}

function absorb(test: TestResult, again: JUnitCase): void {
  // Suite nodes run side by side, once in each process, and nameless cases are unrelated: neither is a retry.
  const isRetry = !isSuiteNode(test.name) && test.name !== "";
  if (test.status !== again.status) {
    test.status = !isRetry && [test.status, again.status].includes("failed") ? "failed" : "flaky";
  }
  if (again.seconds !== null) {
    test.seconds = isRetry ? (test.seconds ?? 0) + again.seconds : Math.max(test.seconds ?? 0, again.seconds);
  }
  if (again.message !== null && (!test.message || (again.message !== "" && isEcho(test.message)))) {
    test.message = again.message;
  }
}
