import type { Breakdown } from "@/lib/contracts/breakdown";
import type { CHECKS, JobComparison } from "@/lib/contracts/comparison";
import { formatDate, formatDuration, formatShare, plural } from "@/lib/base/format";
import { jobPath } from "@/lib/contracts/links";
import { VERDICT_WORDS } from "@/lib/render/words/verdict-words";
import { total } from "@/lib/stats/counts";
import { Link } from "../components/link";
import { Facts, Section } from "../components/section";

const CHECK_WORDS: Record<(typeof CHECKS)[number], string> = {
  "ignoring-shifts": "ignoring shifts in the rate",
  "first-attempts": "counting only each revision's first attempt",
  "without-own-pull": "leaving out the change's own PR",
  "merged-revisions": "counting only revisions that went on to merge",
};

const lower = (verdict: JobComparison["verdict"]) => VERDICT_WORDS[verdict].toLowerCase();

interface Props {
  comparison: JobComparison;
  breakdown: Breakdown;
  /** The verdict on an error has no use for the checks of the one on a pass rate. */
  isOfPassRate?: boolean;
}

/** The reasons not to believe a verdict, each with its answer. */
export function Doubts({ comparison, breakdown, isOfPassRate = true }: Props) {
  const { job, at, later, checks } = comparison;
  const moved = breakdown.otherJobs.filter(({ verdict }) => verdict === "improved" || verdict === "regressed");
  return (
    <Section title="What else could explain it">
      <Facts
        facts={{
          "Other counts": isOfPassRate && (
            <ul>
              {checks.map(({ check, survives, verdict, before, after }) => (
                <li key={check}>
                  {survives ? "The same" : <strong>Becomes {lower(verdict)}</strong>} {CHECK_WORDS[check]}{" "}
                  <span className="muted">
                    ({formatShare(before)} before, {total(after) > 0 ? formatShare(after) : "none"} after)
                  </span>
                </li>
              ))}
            </ul>
          ),
          Drift: isOfPassRate && driftInWords(breakdown.drift),
          "Other jobs":
            breakdown.otherJobs.length === 0 ? (
              "No other job of this repo has runs on both sides."
            ) : (
              <>
                {moved.length || "None"} of the repo&apos;s {plural(breakdown.otherJobs.length, "other job")} moved at
                the same time.
                <ul>
                  {moved.map((other) => (
                    <li key={other.job}>
                      <Link href={jobPath(other.job, { at })}>{other.job}</Link> {lower(other.verdict)}:{" "}
                      {formatShare(other.before)}, then {formatShare(other.after)}
                    </li>
                  ))}
                </ul>
              </>
            ),
          Since:
            later.length === 0 ? (
              "The rate has not shifted again."
            ) : (
              <ul>
                {later.map((stretch) => (
                  <li key={stretch.buildId}>
                    <Link href={`${jobPath(job, { from: stretch.from, to: stretch.to })}#runs`}>
                      {formatShare(stretch)} passed
                    </Link>{" "}
                    from {formatDate(stretch.from!)} to {formatDate(stretch.to!)}
                    {stretch.verdict === "regressed" && (
                      <strong>: {comparison.relapsed ? "a relapse" : "worse"}</strong>
                    )}
                  </li>
                ))}
              </ul>
            ),
          Duration: durationsInWords(breakdown.durations),
        }}
      />
    </Section>
  );
}

function driftInWords({ splits, asStrong, decisive }: Breakdown["drift"]): string {
  if (splits === 0) return "The job has too few runs to tell how much its rate drifts by itself.";
  return `Of ${plural(splits, "arbitrary split")} of this job's own history, ${asStrong || "none"} ${asStrong > 1 ? "look" : "looks"} as strong as this one, and ${decisive || "none"} would be called improved or regressed.`;
}

function durationsInWords({
  before: { medianSeconds: before },
  after: { medianSeconds: after },
}: Breakdown["durations"]): string | null {
  if (before === null || after === null) return null;
  const difference =
    Math.abs(after - before) < 0.02 * before
      ? "about the same"
      : `${formatDuration(Math.abs(after - before))} ${after > before ? "longer" : "shorter"}`;
  return `A pass took ${formatDuration(before)} before and ${formatDuration(after)} after, at the median: ${difference}.`;
}
