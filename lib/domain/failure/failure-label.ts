import { describeError, describeLogError, errorOf, type ErrorLabel } from "./describe-error";

/** How a run can end with no test to blame. The stored text opens with one of these lines. */
export const ENDINGS = {
  timeout: "The job timed out",
  conflict: "The PR has a merge conflict with its base",
  clone: "Cloning the repository failed",
  evicted: "The job's pod was evicted",
  outOfMemory: "The job's pod ran out of memory",
  testsUnknown: "The job failed, and was imported without its tests",
} as const;

const UNEXPLAINED_ERROR = errorOf("The job failed with no failed test, and no log says why");
const TESTS_UNKNOWN_ERROR = errorOf(ENDINGS.testsUnknown);

/** Runs that have such an error need have no cause in common. */
export const isUnexplained = (errorId: string): boolean =>
  errorId === UNEXPLAINED_ERROR.id || errorId === TESTS_UNKNOWN_ERROR.id;

/** The error that a failure belongs to. It depends on stored text alone, so groups can be rebuilt without the bucket. */
export function labelFailure(message: string, testName: string | null): ErrorLabel {
  if (testName !== null) return describeError(message, testName)!;
  const ending = Object.values(ENDINGS).find((line) => message.startsWith(line));
  return ending ? errorOf(ending) : (describeLogError(message) ?? UNEXPLAINED_ERROR);
}
