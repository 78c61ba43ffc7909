import { formatCount, formatDate, formatPart, plural } from "@/lib/base/format";
import type { TestDetail, TestReport } from "@/lib/contracts/tests";
import type { FlakeEvidence, TestKind } from "@/lib/domain/failure/test-history";
import { costInWords, outageRunsInWords, seenInWords } from "./cost-words";
import { sentences } from "./shared-words";

export const KIND_WORDS: Record<TestKind, { word: string; meaning: string }> = {
  broken: { word: "Broken", meaning: "It has failed every time since a run." },
  "broken-in-job": {
    word: "Broken in some jobs",
    meaning: "It fails every time in some job, and not in half or more of those that run it.",
  },
  flaky: { word: "Flaky", meaning: "It has both failed and passed on the same code." },
  recovered: { word: "Recovered", meaning: "It failed for a stretch, and passes again." },
  intermittent: {
    word: "Intermittent",
    meaning: "It fails now and then, but nothing proves that it is a flake.",
  },
  rare: {
    word: "Rare",
    meaning: "Leaving out runs that collapsed, it has failed at most twice, or in under 5% of runs.",
  },
};

export const EVIDENCE_WORDS: Record<FlakeEvidence, string> = {
  "same-run": "Failed and passed within one run",
  "same-revision": "Failed and passed on one revision",
  "same-head": "Failed and passed on one PR head, but on different bases, which is weaker evidence",
};

export const kindInWords = (kind: TestKind, jobs: readonly string[]): string =>
  kind === "broken-in-job" && jobs.length === 1 ? "Broken in that job" : KIND_WORDS[kind].word;

/** A test with no recorded pass may be listed only when it fails, so it is held against all its jobs' runs. */
const runsOf = ({ passed, failed, flaky, jobRuns }: TestReport) =>
  Math.max(passed + failed + flaky, passed > 0 ? 0 : jobRuns);

export const failuresInWords = (test: TestReport): string => formatPart(test.failed + test.flaky, runsOf(test));

/** How a test stands. The summary opens with the headline, which one that has stopped running or never failed lacks. */
export function testInWords(test: TestDetail): { headline: string; summary: string; grounds: string | null } {
  const { kind, evidence, brokenSince, passed, failed, flaky, firstSeen, lastSeen } = test;
  const plain = (summary: string) => ({ headline: "", summary, grounds: null });
  if (!kind || !firstSeen || !lastSeen)
    return plain(passed > 0 ? `It never failed in ${plural(passed, "run")}.` : "It did not run.");
  const results = passed + failed + flaky;
  const rest = `${flaky > 0 ? ` and was flaky in ${formatCount(flaky)}` : ""}, ${seenInWords(firstSeen, lastSeen)}. ${sentences(costInWords(test), outageRunsInWords(test.outageRuns))}`;
  if (test.stopped.length > 0)
    return plain(
      `It failed in ${formatCount(failed)} of the ${plural(results, "run")} that had it${rest}${brokenSince ? ` It is broken in ${brokenSince.job}.` : ""}`,
    );
  const { word, meaning } = KIND_WORDS[kind];
  return {
    headline: word,
    summary: `${word}: it failed in ${formatPart(failed, runsOf(test), "run")}${rest}`,
    grounds: brokenSince
      ? `It has failed every time since ${formatDate(brokenSince.at)} in ${brokenSince.job}.`
      : runsOf(test) > results
        ? "No pass of it is recorded, so it is held against all its jobs' runs. It may be reported only when it fails."
        : evidence
          ? `${EVIDENCE_WORDS[evidence]}.`
          : meaning,
  };
}

/** What to make of some tests that stopped running, of which `failing` had failed the last time that they ran. */
export function stoppedAdvice(tests: number, failing: number): string {
  if (failing === 0) return "Check that this was meant.";
  return `${tests === 1 ? "It was" : plural(failing, "of them was", "of them were")} failing, so the passes since do not show a fix.`;
}

export const passesWithoutInWords = (tests: number, failing: number): string =>
  `The job now passes without ${plural(tests, "test")} that it used to run. ${stoppedAdvice(tests, failing)}`;

/** What a job's grid does not show. */
export const gridInWords = (
  { passingTests, moreTests, olderRuns }: Record<"passingTests" | "moreTests" | "olderRuns", number>,
  hasFailing: boolean,
): string =>
  sentences(
    !hasFailing && (passingTests > 0 ? "No test failed in these runs." : "These runs have no JUnit results."),
    moreTests > 0 && `${plural(moreTests, "more test")} failed less often.`,
    olderRuns > 0 && `Choose earlier dates for the ${plural(olderRuns, "run")} before these.`,
  );
