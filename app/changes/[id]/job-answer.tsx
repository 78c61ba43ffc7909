import { Doubts } from "@/app/comparison/doubts";
import { JobEvidence } from "@/app/comparison/job-evidence";
import { Link } from "@/app/components/link";
import { Facts } from "@/app/components/section";
import { BeforeAndAfter, VerdictNotes } from "@/app/components/verdict";
import type { View } from "@/app/shell/view";
import type { Breakdown } from "@/lib/contracts/breakdown";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import { jobPath, runPath } from "@/lib/contracts/links";
import { total } from "@/lib/stats/counts";

/** One job's pass rates, and how it is doing now. It has no verdict of its own here, since the change has one. */
export function JobAnswer({
  comparison,
  breakdown,
  overall,
  view,
}: {
  comparison: ChangeComparison;
  breakdown: Breakdown;
  overall: ChangeReport["overall"];
  view: View;
}) {
  const { job, before, after, now, obstacle } = comparison;
  const hasSides = total(before) + total(after) > 0;
  return (
    <section id="detail" className="stack ruled" aria-label={job}>
      <h2>The pass rate of {job}</h2>
      {obstacle && obstacle.remedy !== overall.nextStep && (
        <VerdictNotes notes={[comparison.summary, obstacle.remedy]} />
      )}
      <div className="columns">
        {hasSides && (
          <BeforeAndAfter
            comparison={comparison}
            isWeighed={false}
            runsOf={(side) => view.href({ job, side }, "runs")}
          />
        )}
        <Facts
          facts={{
            Now: total(now) > 0 && (
              <>
                {now.summary} <Link href={`${jobPath(job, { from: now.from, to: now.to })}#runs`}>These runs</Link>
                {now.errorLastSeen && (
                  <>
                    , <Link href={runPath(job, now.errorLastSeen.buildId)}>the last with the error</Link>
                  </>
                )}
              </>
            ),
          }}
        />
      </div>
      {overall.subject === "jobs" ? (
        <JobEvidence comparison={comparison} breakdown={breakdown} isPooled />
      ) : (
        comparison.verdict !== "no-data" && (
          <Doubts comparison={comparison} breakdown={breakdown} isOfPassRate={false} />
        )
      )}
    </section>
  );
}
