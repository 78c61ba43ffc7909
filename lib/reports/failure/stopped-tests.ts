import { toIso } from "@/lib/base/time";
import type { StoppedTestReport } from "@/lib/contracts/tests";
import type { TestCase } from "@/lib/db/test-results";
import type { History, StoppedTest } from "@/lib/history";

export function reportStoppedTest({
  job,
  id,
  name,
  since,
  wasFailing,
}: Omit<StoppedTest, "branch">): StoppedTestReport {
  return { job, id, name, since: toIso(since), wasFailing };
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
