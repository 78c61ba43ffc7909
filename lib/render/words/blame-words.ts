import { formatCount, formatDate, formatPart, plural } from "@/lib/base/format";
import type { Blame, Cause, Finding } from "@/lib/domain/pull/blame";

export const CAUSE_WORDS: Record<Cause, string> = {
  "known-flake": "Known flake",
  "broken-for-everyone": "Broken for everyone",
  "likely-this-pr": "Likely this PR",
  "cant-tell": "Can't tell",
};

export const elsewhereInWords = (runs: number): string =>
  runs > 0 ? `in ${plural(runs, "run")} elsewhere` : "seen nowhere else";

/** The evidence about one error. */
export function findingInWords(finding: Finding): string {
  if (finding.cause === "broken-for-everyone") {
    const runs = finding.runs > 1 ? `${formatCount(finding.runs)} runs in a row` : "the latest run";
    const ending = finding.hasEnded ? " That has ended." : "";
    return `The same error failed ${runs} without this PR, from ${formatDate(finding.since)}.${ending}`;
  }
  switch (finding.why) {
    case "conflict":
      return "It has a merge conflict with its base.";
    case "compiler":
      return "The code does not compile.";
    case "cured-by-pushes":
      return `${plural(finding.pulls, "other PR")} got past this error with a new push, and none with a rerun.`;
    case "repeats":
      return `This error came ${formatCount(finding.times)} times in a row here. Without this PR, the job passed ${plural(finding.othersRuns - finding.othersHit, "time")} and ${finding.othersHit ? `had it in ${plural(finding.othersHit, "run")}` : "never had it"}.`;
    case "other-tests": {
      const inRow = finding.times > 1 ? `, ${formatCount(finding.times)} times in a row` : "";
      return finding.isWider
        ? `This error is a flake elsewhere, but in far fewer tests at once. Here it failed ${plural(finding.tests, "test")}${inRow}.`
        : `This error is a flake elsewhere, but here it failed a test that it has not flaked in${inRow}.`;
    }
    case "passed-since":
      return "The same revision then passed.";
    case "proven":
      return `${plural(finding.proofs, "run")} had this error on code that then passed unchanged.`;
    case "may-be-outage":
      return `The latest ${finding.runs > 1 ? plural(finding.runs, "run") : "run"} without this PR had this error too. The next ones will show whether it is an outage.`;
    case "after-failure":
      return "It started after another job in its pipeline had ended without passing, and no test failed in it. It may only report that.";
    case "unseen":
      return "This error was seen nowhere else lately. If it repeats, it is likely this PR's; a pass would show a new flake.";
    case "unproven":
      return "Other runs had this error, but that does not make it a flake. A pass on the same revision would.";
    case "few-runs":
      return "This error was seen nowhere else, but the job has too few passes without this PR to compare with. A pass on the same revision would show a flake.";
    case "passed-before":
      return "The same code passed earlier, so this is a new flake or the start of an outage. A pass would show a flake.";
    case "evicted":
      return "A pod was evicted, which is mostly its node's doing. If that goes on, check the memory and disk that the job uses.";
    case "no-trace": {
      const { times, othersFailed, othersRuns } = finding;
      const here = times > 1 ? ` It failed ${formatCount(times)} times in a row here.` : "";
      const usual = ` Without this PR, the job failed in ${formatPart(othersFailed, othersRuns, "run")}.`;
      return `No failed test, and no log that says why, is stored for the run.${here}${othersRuns > 0 ? usual : ""}`;
    }
  }
}

const ALSO: Record<Cause, string> = {
  "likely-this-pr": "likely this PR's",
  "cant-tell": "unexplained",
  "broken-for-everyone": "broken for everyone",
  "known-flake": "known to be flaky",
};

/** The evidence about a run's worst error, who is behind it if not this PR, and what its errors with other causes are. */
export function blameInWords({ finding, errors }: Blame, notYou: string | null): string {
  const rest = errors.map((error) => error.finding.cause).filter((cause) => cause !== finding.cause);
  const also = [...new Set(rest)].map((cause) => {
    const count = rest.filter((other) => other === cause).length;
    return `${count > 1 ? `${formatCount(count)} other errors are` : "Another error is"} ${ALSO[cause]}.`;
  });
  return [findingInWords(finding), notYou ?? [], also].flat().join(" ");
}
