import { formatPart, formatTime, plural } from "@/lib/base/format";
import type { RunDetail } from "@/lib/contracts/run-detail";
import type { RootSign } from "@/lib/domain/run/likeliest-root";
import type { CountsAs } from "@/lib/judge/verdict/counts-as";
import type { Reason } from "@/lib/judge/verdict/placement";
import type { FailureKind, Outcome } from "@/lib/domain/run/run";

export const OUTCOME_WORDS: Record<Outcome, string> = {
  passed: "Passed",
  failed: "Failed",
  aborted: "Aborted",
  error: "Could not run",
  running: "Running",
  lost: "Lost",
};

/** One cell of a row of runs. Where it stands for several, `outcome` and `at` are those of the one that it shows. */
export const cellInWords = (outcome: Outcome, at: number | string, { passed = 0, failed = 0 } = {}): string =>
  passed + failed > 1
    ? `${formatPart(failed || passed, passed + failed, "run")} ${outcome}, the last on ${formatTime(at)}`
    : `${OUTCOME_WORDS[outcome]}, ${formatTime(at)}`;

const FAILURE_WORDS: Record<FailureKind, string> = {
  tests: "Failed",
  timeout: "Timed out",
  clone: "Failed to clone",
  outside: "Failed, by no test",
};

export const COUNTS_AS_WORDS: Record<CountsAs, string> = {
  hit: "had the error",
  clean: "clean",
  unreached: "never got there",
};

export const REASON_WORDS: Record<Reason, string> = {
  "own-pull": "On the change's own PR",
  "before-fix": "On the change's PR, before it held the fix",
  "has-change": "Its commit contains the change",
  "lacks-change": "Its commit lacks the change",
  "started-before": "Started before the change",
  "started-after": "Started after the change",
  "not-merged": "The change is not known to have merged",
  "other-branch": "On another branch or trigger",
  "out-of-range": "Outside the chosen dates",
  "too-far": "Beyond the side's 90 days",
  "other-change": "After a later change",
  shift: "Beyond a shift in the rate",
  baseline: "The recorded baseline stands in for it",
  "earlier-revision": "On a revision that was pushed over",
  "older-pull": "On an older PR's head, which may lack the change",
  outage: "In a declared outage",
  "no-result": "Neither passed nor failed",
};

/** "4 aborted, 1 error", or nothing. */
export function excludedInWords(excluded: Record<Exclude<Outcome, "passed" | "failed">, number>): string {
  return Object.entries(excluded)
    .filter(([, count]) => count > 0)
    .map(([outcome, count]) => (outcome === "error" ? plural(count, "error") : plural(count, outcome, outcome)))
    .join(", ");
}

export const outcomeInWords = ({
  outcome,
  failureKind,
}: {
  outcome: Outcome;
  failureKind?: FailureKind | null;
}): string => (failureKind ? FAILURE_WORDS[failureKind] : OUTCOME_WORDS[outcome]);

/** How a run ended. The summary opens with the headline. */
export function runInWords(run: RunDetail): { headline: string; summary: string } {
  const { outcome, failureKind, reports, duration } = run;
  const headline =
    failureKind === "outside" && reports.length === 0 ? "Failed with no test results" : outcomeInWords(run);
  const slow = duration.outlier ? ` Unusually slow${outcome === "running" ? " so far" : ""}.` : "";
  return { headline, summary: headline + outcomeDetail(run) + slow };
}

function outcomeDetail({ outcome, tests, otherFailures }: RunDetail): string {
  const count = (wanted: string) => tests.filter(({ status }) => status === wanted).length;
  if (outcome === "lost") return ": it had no result 24 hours after its start, so it is not counted.";
  if (outcome !== "passed" && outcome !== "failed") return outcome === "running" ? "." : ", so it is not counted.";
  const troubles = [
    count("failed") > 0 &&
      (count("passed") > 0
        ? `${formatPart(count("failed"), tests.length, "test")} failed`
        : `${plural(count("failed"), "test")} failed`),
    count("flaky") > 0 && `${plural(count("flaky"), "test was", "tests were")} flaky`,
    outcome === "passed" && otherFailures.length > 0 && "a shard passed only on a retry",
  ].filter(Boolean);
  return troubles.length === 0 ? "." : `${outcome === "passed" ? ", though" : ":"} ${troubles.join(", and ")}.`;
}

export const ROOT_SIGN_WORDS: Record<RootSign, string> = {
  infrastructure: "a resource that the tests need ran out",
  "set-up": "it failed the set-up",
  "most-tests": "it failed the most tests",
};

/** What an error did in one run, and in others. */
export function errorInRunInWords({ failed, flaky, otherRuns }: RunDetail["errors"][number]): string {
  const tests = [
    failed > 0 && `${plural(failed, "test")} failed`,
    flaky > 0 && `${plural(flaky, "test was", "tests were")} flaky`,
  ].filter(Boolean);
  const here = tests.length > 0 ? `${tests.join(" and ")} with it. ` : "";
  return `${here}Seen in ${otherRuns > 0 ? plural(otherRuns, "other run") : "no other run"}.`;
}
