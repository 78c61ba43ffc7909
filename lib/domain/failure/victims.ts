/** What a runner writes for a test that it stopped, or never started, for a reason outside that test. */
const STOPPED = new RegExp(
  `^(?:\\[(?:INTERRUPTED|TIMEDOUT)\\] |\\w*(?:Error|Exception)(?: \\[\\w+\\])?: |(?:\\w+\\.)+\\w+: |')*(${[
    // Ginkgo.
    String.raw`Interrupted by (?:Other Ginkgo Process|User|Timeout)|A suite timeout occurred`,
    // Robot Framework.
    String.raw`[\w ]+ occurred and exit-on-\w+ mode is in use|Test execution stopped due to a fatal error`,
    String.raw`Execution terminated by signal`,
    // Node's runner, TestNG and Spring.
    String.raw`test did not finish before its parent and was cancelled|.* depends on not successfully finished methods`,
    String.raw`ApplicationContext failure threshold \(\d+\) exceeded`,
    // Any runner that says so in plain words.
    String.raw`(?:(?:the )?(?:test|spec)(?: case| run)? )?(?:was |is )?(?:interrupted|not (?:run|executed|started)|did not run|never (?:ran|started))(?=\.?$)`,
    String.raw`(?:(?:the )?(?:test|spec)(?: case| run)? )?(?:was |is )?(?:interrupted|cancell?ed|aborted|skipped|not (?:run|executed)|did not run),? (?:because|due to|after|as|by) (?:of )?(?:an? |the )?(?:previous|earlier|prior|another|other|fail-?fast|dependency|user)\b.*`,
  ].join("|")})`,
  "i",
);
const ECHO = /failed on Ginkgo parallel process #1|Process #1 disappeared before \w+ could report back/;
/** Go's converters fail each test that was under way when another crashed the package. */
const UNFINISHED = /^No test result found|^(?:Failed\s+)?(?:=== (?:RUN|PAUSE|CONT|NAME) .*\s*)+$/;
const CRASH = /^(?:panic|fatal error): /m;

const OPENING = 400;
const SUITE_TIMEOUT = /^(?:A suite timeout occurred|Suite Timeout Elapsed|Interrupted by Timeout)/i;
export const SUITE_TIMED_OUT = "The suite timed out";

/** A runner's reason for stopping a suite, in the same words whichever test or report gives it. */
export const asStopReason = (reason: string): string => (SUITE_TIMEOUT.test(reason) ? SUITE_TIMED_OUT : reason);

/** Why a runner stopped a test from outside, or `null` if the failure is the test's own.
 * @example stopReasonIn("[TIMEDOUT] A suite timeout occurred\nIn [It] at: a.go:8") // "The suite timed out" */
export function stopReasonIn(text: string): string | null {
  const reason = STOPPED.exec(text.slice(0, OPENING).split("\n", 1)[0]!)?.[1];
  return reason ? asStopReason(reason) : null;
}

/** What each other Ginkgo process reports when the first one fails. */
export const isEcho = (text: string): boolean => ECHO.test(text.slice(0, OPENING));

export const hasCrashed = (text: string): boolean => CRASH.test(text);
export const isUnfinished = (text: string): boolean => UNFINISHED.test(text.slice(0, OPENING)) && !hasCrashed(text);
