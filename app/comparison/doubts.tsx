import type { Breakdown } from "@/lib/contracts/breakdown";
import type { JobComparison } from "@/lib/contracts/comparison";
import { formatDate, formatShare } from "@/lib/base/format";
import { jobPath } from "@/lib/contracts/links";
import {
  CHECK_WORDS,
  driftInWords,
  durationsInWords,
  NO_LATER_SHIFT,
  otherJobsInWords,
} from "@/lib/render/words/doubt-words";
import { VERDICT_WORDS } from "@/lib/render/words/verdict-words";
import { total } from "@/lib/stats/counts";
import { Link } from "../components/link";
import { Facts, Section } from "../components/section";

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
          "Other jobs": (
            <>
              {otherJobsInWords(moved.length, breakdown.otherJobs.length)}
              {moved.length > 0 && (
                <ul>
                  {moved.map((other) => (
                    <li key={other.job}>
                      <Link href={jobPath(other.job, { at })}>{other.job}</Link> {lower(other.verdict)}:{" "}
                      {formatShare(other.before)}, then {formatShare(other.after)}
                    </li>
                  ))}
                </ul>
              )}
            </>
          ),
          Since:
            later.length === 0 ? (
              NO_LATER_SHIFT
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
