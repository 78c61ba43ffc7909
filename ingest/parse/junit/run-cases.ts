import { groupBy } from "@/lib/base/collections";
import type { Result } from "@/lib/domain/run/run";
import { withoutHook } from "@/lib/domain/run/test-identity";
import type { JUnitCase } from "../junit-case";
import type { Report } from "./report";

type Cases = readonly JUnitCase[];

const BAZEL_ATTEMPT = /(?:test_attempts[\\/])?(?<![^\\/])attempt_\d+\.xml(?=(?:\.gz)?$)/;
/** The names under which JVM runners report that a class's set-up or tear-down failed. */
const CLASS_STEP =
  /^(?:|initializationError|executionError|classMethod|(?:before|after|setUp|tearDown)(?:Class|All|Spec)?(?:\(\))?)$/;

const asFlaky = (testCase: JUnitCase): JUnitCase =>
  testCase.status === "failed" ? { ...testCase, status: "flaky" } : testCase;

/** Each file's cases, with the retries and the namesakes marked that only the whole run reveals. */
export function casesOf(reports: readonly Report[], result: Result | null): Cases[] {
  const finalPathOf = ({ path }: Report) => (BAZEL_ATTEMPT.test(path) ? path.replace(BAZEL_ATTEMPT, "test.xml") : null);
  const retriedPaths = new Set(reports.map(finalPathOf));
  const byPath = groupBy(reports, ({ path }) => path);
  const garbled = new Map<string, number>();

  const files = reports.map((report): Cases => {
    const finalPath = finalPathOf(report);
    let cases = withHooksAsTests(report.cases);
    // Bazel may run each attempt on another host.
    if (finalPath || retriedPaths.has(report.path)) cases = cases.map((testCase) => ({ ...testCase, scope: "" }));
    if (finalPath) {
      // An attempt that crashed is reported under the target's name, which the last attempt does not repeat.
      const hasPassed = byPath.get(finalPath)?.every(({ failed, problem }) => failed === 0 && problem === null);
      if (hasPassed ?? result === "passed") cases = cases.map(asFlaky);
    }
    if (report.listsTestsOnce) cases = withOwnScopes(cases);
    return report.isNotUtf8 ? cases.map((testCase) => numberIfGarbled(testCase, garbled)) : cases;
  });
  return result === "passed" ? withRetriedClasses(files) : files;
}

/** A hook's failure is its test's. A hook that runs afterwards fails a test that has been listed as passed. */
function withHooksAsTests(cases: JUnitCase[]): JUnitCase[] {
  const isHook = ({ status, name }: JUnitCase) => status === "failed" && withoutHook(name) !== name;
  if (!cases.some(isHook)) return cases;
  const keyOf = ({ suite, classname, name }: JUnitCase) => [suite, classname, name].map(withoutHook).join("\n");
  const hooked = new Set(cases.filter(isHook).map(keyOf));
  return cases
    .filter((testCase) => testCase.status !== "passed" || !hooked.has(keyOf(testCase)))
    .map((testCase) => ({ ...testCase, classname: withoutHook(testCase.classname), name: withoutHook(testCase.name) }));
}

function countUp(counts: Map<string, number>, ...key: string[]): number {
  const joined = key.join("\n");
  return counts.set(joined, (counts.get(joined) ?? 0) + 1).get(joined)!;
}

/** Where a runner lists each test once, a repeated name is another test's result. */
function withOwnScopes(cases: Cases): JUnitCase[] {
  const counts = new Map<string, number>();
  return cases.map((testCase) => {
    const count = countUp(counts, testCase.suite, testCase.classname, testCase.name);
    return count === 1 ? testCase : { ...testCase, scope: `namesake ${count}` };
  });
}

/** Names that lost their letters in decoding may look alike, so only their order tells them apart. */
function numberIfGarbled(testCase: JUnitCase, counts: Map<string, number>): JUnitCase {
  const { classname, name } = testCase;
  const count = `${classname}${name}`.includes("\ufffd") ? countUp(counts, classname, name) : 1;
  return count === 1 ? testCase : { ...testCase, name: `${name} (${count})` };
}

/** Gradle retries a class whose set-up failed, and then lists its tests but never a set-up that passed. In a run that
 * passed, the class's passed tests are that retry. */
function withRetriedClasses(files: Cases[]): Cases[] {
  const isFailedStep = ({ status, classname, name }: JUnitCase) =>
    status === "failed" && classname !== "" && (name === classname || CLASS_STEP.test(name));
  if (!files.some((cases) => cases.some(isFailedStep))) return files;
  const passed = new Set(files.flat().flatMap(({ status, classname }) => (status === "failed" ? [] : classname)));
  return files.map((cases) =>
    cases.map((testCase) => (isFailedStep(testCase) && passed.has(testCase.classname) ? asFlaky(testCase) : testCase)),
  );
}
