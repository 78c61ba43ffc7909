import { toIso } from "@/lib/base/time";
import type { StoppedTestReport } from "@/lib/contracts/tests";
import { findSpellings, type TestCase } from "@/lib/db/test-results";
import type { History, StoppedTest } from "@/lib/history";

export function reportStoppedTest({
  job,
  id,
  name,
  since,
  wasFailing,
}: Omit<StoppedTest, "branch" | "runs">): StoppedTestReport {
  return { job, id, name, since: toIso(since), wasFailing };
}

export async function nameTests<Test extends { id: string }>(
  tests: readonly Test[],
): Promise<(Test & { name: string })[]> {
  const spellings = tests.length > 0 ? await findSpellings(tests.map(({ id }) => id)) : [];
  const names = new Map(spellings.map(({ testId, name }) => [testId, name]));
  return tests.map((test) => ({ ...test, name: names.get(test.id) ?? "" }));
}

/** Those that were failing first. A job is named once for a test, on however many branches it dropped it. */
export async function listStoppedTests(
  history: History,
  spellings?: readonly TestCase[],
): Promise<StoppedTestReport[]> {
  const found = new Map<string, StoppedTestReport>();
  for (const test of await history.findStoppedTests(spellings))
    if (!found.has(`${test.id} ${test.job}`)) found.set(`${test.id} ${test.job}`, reportStoppedTest(test));
  return [...found.values()];
}
