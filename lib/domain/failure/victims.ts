/** What a runner writes for a test that it stopped, or never started, for a reason outside that test. */
const STOPPED = new RegExp(
  `^(?:interrupted\\n|\\[(?:INTERRUPTED|TIMEDOUT)\\] )*(${[
    // Ginkgo.
    String.raw`Interrupted by (?:Other Ginkgo Process|User|Timeout)|A suite timeout occurred`,
    // Robot Framework.
    String.raw`[\w ]+ occurred and exit-on-\w+ mode is in use|Test execution stopped due to a fatal error`,
    String.raw`Execution terminated by signal`,
  ].join("|")})`,
);
/** Node's runner, TestNG and Spring raise theirs. Any other exception is the test's own, whatever it says. */
const RAISED =
  /^(?:[\w.]+(?: \[\w+\])?: |')*(test did not finish before its parent and was cancelled|.* depends on not successfully finished methods|ApplicationContext failure threshold \(\d+\) exceeded)/;
const THE_TEST = "(?:the )?(?:test|spec)(?: case| run)? (?:was |is )?";
const NOT_RUN = "interrupted|not (?:run|executed|started)|did not run|never (?:ran|started)";
const BECAUSE = `(?:${NOT_RUN}|cancell?ed|aborted|skipped),? (?:because|due to|after|as|by) (?:of )?(?:an? |the )?`;
/** Any runner may say so in plain words. So may a product, so they must be the whole text, and speak of tests. */
const PLAIN = new RegExp(
  `^(${[
    String.raw`${THE_TEST}(?:${NOT_RUN}|${BECAUSE}user)(?=\.?$)`,
    String.raw`(?:${THE_TEST})?${BECAUSE}(?:fail-?fast|(?:previous|earlier|prior|another|other) (?:(?:failed |failing )?(?:test|spec)|failure)s?)\b.*$`,
  ].join("|")})`,
  "i",
);
const ECHO =
  /failed on Ginkgo parallel process #1|Process #1 disappeared before \w+ could report back|BeforeSuite on Node 1 failed|Node 1 disappeared before completing BeforeSuite/;
/** A panic, the runtime's or klog's fatal error, or a kill. */
const CRASH = /^(?:panic: |fatal error: |F\d{4} \d\d:|signal: killed$)/m;
/** Any line but those that `go test` and its converters write around every test. */
const OWN_LINES = /^[ \t]*(?!=== [A-Z]+ |--- (?:FAIL|PASS|SKIP): |(?:Failed|No test result found)$|FAIL(?:\s|$))\S.*/gm;

const OPENING = 400;
const SUITE_TIMEOUT = /^(?:A suite timeout occurred|Suite Timeout Elapsed|Interrupted by Timeout)/i;
export const SUITE_TIMED_OUT = "The suite timed out";

/** A runner's reason for stopping a suite, in the same words whichever test or report gives it. */
export const asStopReason = (reason: string): string => (SUITE_TIMEOUT.test(reason) ? SUITE_TIMED_OUT : reason);

/** Why a runner stopped a test from outside, or `null` if the failure is the test's own.
 * @example stopReasonIn("[TIMEDOUT] A suite timeout occurred\nIn [It] at: a.go:8") // "The suite timed out" */
export function stopReasonIn(text: string): string | null {
  const opening = text.slice(0, OPENING);
  // Plain words are stored as the reason, and a secret that was cut in two could not be masked.
  const reason = (STOPPED.exec(opening) ?? RAISED.exec(opening) ?? PLAIN.exec(opening === text ? text : ""))?.[1];
  return reason ? asStopReason(reason) : null;
}

/** What each other Ginkgo process reports when the first one fails. */
export const isEcho = (text: string): boolean => ECHO.test(text.slice(0, OPENING));

export const hasCrashed = (text: string): boolean => CRASH.test(text);
export const goTestLines = (text: string): string[] => text.match(OWN_LINES) ?? [];

/** Go's converters fail each test that was under way, and so has no verdict, when its package crashed. `t.Log` and
 * `t.Error` print alike, so one that logged anything may have failed by itself. */
export const isUnfinished = (text: string): boolean =>
  /^(?:No test result found|(?:Failed\s+)?=== [A-Z]+ )/.test(text) &&
  !text.includes("--- FAIL: ") &&
  goTestLines(text).length === 0;
