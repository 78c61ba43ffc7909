import { describeError, describeLogError, errorOf, type ErrorLabel } from "./describe-error";

/** How a run can end with no test to blame. The stored text opens with one of these lines. */
export const ENDINGS = {
  timeout: "The job timed out",
  conflict: "The PR has a merge conflict with its base",
  clone: "Cloning the repository failed",
  evicted: "The job's pod was evicted",
  outOfMemory: "The job's pod ran out of memory",
} as const;

export const UNEXPLAINED_ERROR = errorOf("The job failed with no failed test, and no log says why");

/** The error that a failure belongs to. It depends on stored text alone, so groups can be rebuilt without the bucket. */
export function labelFailure(message: string, testName: string | null): ErrorLabel {
  if (testName !== null) return describeError(message, testName)!;
  const ending = Object.values(ENDINGS).find((line) => message.startsWith(line));
  return ending ? errorOf(ending) : (describeLogError(message) ?? UNEXPLAINED_ERROR);
}
