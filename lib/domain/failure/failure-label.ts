import { describeEnding, describeError, describeLogError, errorOf, type ErrorLabel } from "./describe-error";
import { ENDINGS } from "./endings";
import { SUITE_TIMED_OUT } from "./victims";

export { ENDINGS };

const UNEXPLAINED_ERROR = errorOf("The job failed with no failed test, and no log says why");
const TESTS_UNKNOWN_ERROR = errorOf(ENDINGS.testsUnknown);

/** Runs that have such an error need have no cause in common. */
export const isUnexplained = (errorId: string): boolean =>
  errorId === UNEXPLAINED_ERROR.id || errorId === TESTS_UNKNOWN_ERROR.id;

const TIMEOUTS = [errorOf(ENDINGS.timeout).id, describeError(SUITE_TIMED_OUT)!.id];

/** The job or its suite ran out of time, with no test to blame. */
export const isTimeout = (errorId: string): boolean => TIMEOUTS.includes(errorId);

/** The error that a failure belongs to. It depends on stored text alone, so errors can be found again without the bucket. */
export function labelFailure(message: string, testName: string | null): ErrorLabel {
  if (testName !== null) return describeError(message, testName)!;
  return describeEnding(message) ?? describeLogError(message) ?? UNEXPLAINED_ERROR;
}
