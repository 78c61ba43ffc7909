/** How a run can end with no test to blame. The stored text opens with one of these lines. */
export const ENDINGS = {
  timeout: "The job timed out",
  conflict: "The PR has a merge conflict with its base",
  clone: "Cloning the repository failed",
  evicted: "The job's pod was evicted",
  outOfMemory: "The job's pod ran out of memory",
  testsUnknown: "The job failed, and was imported without its tests",
} as const;

/** Or it opens with these words, and then the reason that a test runner gave for failing with no test to blame. */
export const SUITE_STOPPED = "The test runner stopped: ";

/** Whether an error's title says that the job's pod was evicted, or that a node evicted a ci-operator step's. A step that
 * outgrew its own limit did that to itself. */
export const isEvictionError = (title: string): boolean =>
  title === ENDINGS.evicted || /^Evicted: .*\bnode\b/i.test(title);
