import { SUITE_STOPPED } from "@/lib/domain/failure/endings";
import type { Result } from "@/lib/domain/run/run";
import type { RunRecord, TestResult } from "@/lib/domain/run/run-record";
import { isSuiteNode, withoutLabels, withoutRandomIds } from "@/lib/domain/run/test-identity";
import type { Report } from "./junit";
import type { JUnitCase } from "./junit-case";
import { casesOf } from "./junit/run-cases";
import { withoutVictims } from "./junit/victims";

const NOT_UTF8 =
  "is not UTF-8 and declares no other encoding, so some of its letters were lost, and tests whose names now look alike are numbered. Have the test runner write UTF-8.";

/** What a run's record says of its JUnit files. */
export function summariseReports(
  reports: readonly Report[],
  result: Result | null = null,
): Pick<RunRecord, "reports" | "tests" | "warnings" | "failureText"> {
  const suitesReason = reports.find(({ stopReason }) => stopReason)?.stopReason;
  return {
    reports: reports.map(({ path, passed, failed, skipped, problem }) => ({ path, passed, failed, skipped, problem })),
    ...readTests(casesOf(reports, result), result, suitesReason),
    warnings: reports.flatMap(({ path, problem, isNotUtf8 }) =>
      [problem, isNotUtf8 && NOT_UTF8].flatMap((warning) => (warning ? `${path} ${warning}` : [])),
    ),
  };
}

/** The tests that ran, and as `failureText` why their runner stopped early, if it says so. */
export function readTests(
  cases: readonly (readonly JUnitCase[])[],
  result: Result | null = null,
  suitesReason?: string,
): Pick<RunRecord, "tests" | "failureText"> {
  const { files, stopReason } = withoutVictims(cases, suitesReason);
  return { tests: mergeTests(files, result), failureText: stopReason && SUITE_STOPPED + stopReason };
}

/** A testcase that repeats another in the same suite and on the same host is a retry, and the two are one result.
 * Elsewhere it is a result of its own, unless all of them passed. */
export function mergeTests(files: readonly (readonly JUnitCase[])[], result: Result | null = null): TestResult[] {
  const tests: { identity: string; cases: JUnitCase[] }[] = [];
  const byClassname = new Map<string, Map<string, JUnitCase[]>>();
  for (const cases of files) {
    const identities = identitiesOf(cases);
    for (const [index, testCase] of cases.entries()) {
      const identity = identities[index]!;
      const known = within(byClassname, withoutRandomIds(testCase.classname));
      const key = withoutRandomIds(identity);
      if (known.get(key)?.push(testCase)) continue;
      tests.push({ identity, cases: [testCase] });
      known.set(key, tests.at(-1)!.cases);
    }
  }
  return tests.flatMap(({ identity, cases }) =>
    cases.length === 1 || cases.every(({ status }) => status === "passed")
      ? resultOf(identity, cases)
      : resultsOf(identity, cases, result),
  );
}

function resultsOf(identity: string, cases: readonly JUnitCase[], result: Result | null): TestResult | TestResult[] {
  const hasRandomId = [identity, cases[0]!.classname].some((text) => withoutRandomIds(text) !== text);
  // Two IDs in names are either two inputs or a retry, which makes new objects. If the run passed, it was a retry.
  const namesDiffer = hasRandomId && result !== "passed";
  const groups = new Map<string, JUnitCase[]>();
  for (const testCase of cases) {
    const { suite, scope = "", classname, name } = testCase;
    const key = [suite, scope, ...(namesDiffer ? [classname, name] : [])].join("\n");
    if (!groups.get(key)?.push(testCase)) groups.set(key, [testCase]);
  }
  if (groups.size === 1) return resultOf(identity, cases);
  return [...groups.values()].map((attempts) => {
    const { suite, scope } = attempts[0]!;
    return { ...resultOf(identity, attempts), suite: scope ? `${suite} (${scope})`.trim() : suite };
  });
}

function resultOf(identity: string, attempts: readonly JUnitCase[]): TestResult {
  const { suite, classname, name, status, seconds, message } = attempts[0]!;
  const test = { identity, suite, classname, name, status, seconds, message };
  for (let index = 1; index < attempts.length; index++) absorb(test, attempts[index]!);
  return test;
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
  test.message ||= again.message ?? test.message;
}
