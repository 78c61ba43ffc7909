import { RateChart } from "@/app/charts/rate-chart";
import { Link } from "@/app/components/link";
import { Facts } from "@/app/components/section";
import { BeforeAndAfter, NextStep, VerdictNotes, VerdictSentence } from "@/app/components/verdict";
import type { View } from "@/app/shell/page-of";
import type { ChangeComparison } from "@/lib/contracts/changes";
import type { Timeline } from "@/lib/contracts/timeline";
import { jobPath, runPath } from "@/lib/contracts/links";
import { CAUSE_CAVEAT } from "@/lib/domain/verdict/verdict-words";
import { total } from "@/lib/stats/counts";

interface Props {
  comparison: ChangeComparison;
  timeline: Timeline;
  error: string | null;
  /** The page says below how to get the missing runs. */
  canFillGap: boolean;
  view: View;
}

/** One job's verdict, its chart, and how it is doing now. With no runs before the change, now is the answer. */
export function JobAnswer({ comparison, timeline, error, canFillGap, view }: Props) {
  const { job, before, after, now, verdict, notes } = comparison;
  const leadsWithNow = total(before) === 0 && total(now) > 0;
  const hasSides = total(before) + total(after) > 0;
  const nowLinks = (
    <>
      <Link href={`${jobPath(job, { from: now.from, to: now.to })}#runs`}>These runs</Link>
      {now.errorLastSeen && (
        <>
          , <Link href={runPath(job, now.errorLastSeen.buildId)}>the last with the error</Link>
        </>
      )}
    </>
  );
  return (
    <section id={job} className="stack ruled" aria-label={job}>
      <h2>
        <Link href={jobPath(job)}>{job}</Link>
      </h2>
      {leadsWithNow && (
        <p className="answer">
          <strong>Now</strong>: {now.summary} <span className="small">{nowLinks}</span>
        </p>
      )}
      <VerdictSentence {...comparison} className={leadsWithNow ? undefined : "answer"} />
      {leadsWithNow && (
        <p className="prose muted">
          A verdict needs runs from the 90 days on each side of the change, and none from before it is stored.{" "}
          {canFillGap && <a href="#gap">Fill the gap</a>}
        </p>
      )}
      <NextStep comparison={comparison} href={view.href({ job }, "errors")} />
      <VerdictNotes notes={verdict === "improved" || verdict === "regressed" ? [...notes, CAUSE_CAVEAT] : notes} />
      <RateChart timeline={timeline} />
      <div className="columns">
        {hasSides && <BeforeAndAfter comparison={comparison} runsOf={(side) => view.href({ job, side }, "runs")} />}
        <Facts
          facts={{
            Now: total(now) > 0 && !leadsWithNow && (
              <>
                {now.summary} {nowLinks}
              </>
            ),
            Error: hasSides && comparison.error && (
              <>
                <code>{error}</code>
                <VerdictSentence {...comparison.error} />
              </>
            ),
          }}
        />
      </div>
    </section>
  );
}
