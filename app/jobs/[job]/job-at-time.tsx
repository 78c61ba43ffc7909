import { RateChart } from "@/app/charts/rate-chart";
import { ComparisonDetail } from "@/app/comparison/comparison-detail";
import { HowSure } from "@/app/comparison/how-sure";
import { JobEvidence } from "@/app/comparison/job-evidence";
import { CsvLink } from "@/app/components/section";
import { BeforeAndAfter, VerdictNotes, VerdictSentence } from "@/app/components/verdict";
import type { View } from "@/app/shell/view";
import { AsOfNote } from "@/app/components/page-head";
import { Time } from "@/app/components/time";
import { parseTime } from "@/lib/base/time";
import type { getJobComparisonView } from "@/lib/reports/comparison/job-at-time-view";
import { JobControls, JobHead } from "./job-head";

export function JobAtTime({
  job,
  branch,
  comparison,
  timeline,
  breakdown,
  runs,
  view,
}: Awaited<ReturnType<typeof getJobComparisonView>> & { view: View }) {
  const { from, to, asOf } = view.fields;
  const api = { path: "/compare", query: { job: job.name, at: comparison.at, branch, from, to, asOf } };
  return (
    <>
      <JobHead job={job} answer={comparison.summary}>
        <AsOfNote asOf={asOf ? parseTime(asOf, "end") : null} current={view.href({ asOf: null })} />
      </JobHead>
      <section className="card stack">
        <div className="section-head">
          <h2>
            Before and after <Time at={comparison.at!} />
            {branch && `, on ${branch}`}
          </h2>
          <span className="small">
            <CsvLink {...api} />
          </span>
        </div>
        <VerdictSentence {...comparison} className="answer" />
        <VerdictNotes
          notes={[
            ...comparison.notes,
            "If this moment was picked by looking at the results, the verdict overstates the case: take it as a lead.",
          ]}
        />
        <RateChart timeline={timeline} />
        <div className="columns">
          <BeforeAndAfter comparison={comparison} runsOf={(side) => view.href({ side }, "runs")} />
          <div>
            <JobControls job={job} view={view} />
          </div>
        </div>
        <HowSure>
          <JobEvidence comparison={comparison} breakdown={breakdown} />
        </HowSure>
      </section>
      <ComparisonDetail comparison={comparison} breakdown={breakdown} runs={runs} view={view} api={api} />
    </>
  );
}
