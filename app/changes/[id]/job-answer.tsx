import { JobEvidence } from "@/app/comparison/job-evidence";
import { Link } from "@/app/components/link";
import { Facts } from "@/app/components/section";
import { BeforeAndAfter, VerdictNotes, VerdictSentence } from "@/app/components/verdict";
import type { View } from "@/app/shell/page-of";
import type { Breakdown } from "@/lib/contracts/breakdown";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import { jobPath, runPath } from "@/lib/contracts/links";
import { total } from "@/lib/stats/counts";

/** One job's own verdict, and how it is doing now. It repeats nothing that the overall verdict has said. */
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
  const { job, before, after, now, notes, error } = comparison;
  const hasSides = total(before) + total(after) > 0;
  const alreadySaid = [overall.summary, ...overall.notes].join(" ");
  return (
    <section id="detail" className="stack ruled" aria-label={job}>
      <h2>The pass rate of {job}</h2>
      <VerdictSentence {...comparison} />
      {comparison.obstacle && comparison.obstacle.remedy !== overall.nextStep && <p>{comparison.obstacle.remedy}</p>}
      <VerdictNotes notes={notes.filter((note) => !alreadySaid.includes(note))} />
      <div className="columns">
        {hasSides && <BeforeAndAfter comparison={comparison} runsOf={(side) => view.href({ job, side }, "runs")} />}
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
            Error: hasSides && error && overall.jobs.length > 1 && <VerdictSentence {...error} />,
          }}
        />
      </div>
      <JobEvidence comparison={comparison} breakdown={breakdown} />
    </section>
  );
}
