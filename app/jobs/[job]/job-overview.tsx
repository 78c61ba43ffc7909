import { RateChart } from "@/app/charts/rate-chart";
import { CopyMarkdown } from "@/app/components/copy";
import { SinceLastPass } from "@/app/components/last-pass";
import { AsOfNote } from "@/app/components/page-head";
import { ErrorTable } from "@/app/components/cost-tables";
import { Link } from "@/app/components/link";
import { PickableRuns } from "@/app/components/run-table";
import { CsvLink, IncompleteNote, Pager, Section, Tabs } from "@/app/components/section";
import { VariantTables } from "@/app/components/variant-tables";
import type { View } from "@/app/shell/view";
import type { JobReport } from "@/lib/contracts/jobs";
import { formatCount } from "@/lib/base/format";
import { jobAnswer, jobInWords, likelyRateInWords, uncountedInWords } from "@/lib/render/words/job-words";
import { jobPath, withQuery } from "@/lib/contracts/links";
import { OUTCOMES } from "@/lib/domain/run/run";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";
import { variantsInWords } from "@/lib/render/words/variant-words";
import type { getJobView } from "@/lib/reports/job/job-view";
import { sumCounts } from "@/lib/stats/pooled";
import { Durations } from "./durations";
import { JobControls, JobHead, WatchedChanges } from "./job-head";
import { Shifts } from "./shifts";
import { Readiness } from "./signals/readiness";
import { Signals } from "./signals/signals";
import { GridSection } from "./grid/grid-section";
import { isStatic } from "@/lib/contracts/site/site";

type Props = Awaited<ReturnType<typeof getJobView>> & { asOf?: number; view: View };

export function JobOverview({
  job,
  target,
  lastPass,
  lastPasses,
  timeline,
  changePoints,
  errors,
  grid,
  durations,
  variants,
  signals,
  runs,
  asOf,
  view,
}: Props) {
  const { outcome, pull } = view.fields;
  const { from, to } = asOf === undefined ? view.fields : job.window;
  const scope = { job: job.name, from, to };
  // The list has the runs of declared outages too.
  const counts = { ...job.window.excluded, ...sumCounts([job.window, ...job.outages]) };
  const labels = variants.labels.filter(({ values }) => values.length > 1);
  return (
    <>
      <JobHead
        job={job}
        answer={jobInWords(job, target).summary}
        action={
          <CopyMarkdown
            path={jobPath(job.name)}
            query={{ from: view.fields.from, to: view.fields.to, asOf: view.fields.asOf }}
          />
        }
      >
        <AsOfNote asOf={asOf} current={jobPath(job.name)} />
      </JobHead>
      <section className="stack tight">
        <JobAnswer job={job} target={target} />
        <SinceLastPass lastPass={lastPass} />
        <WatchedChanges job={job} />
        <IncompleteNote complete={errors.complete} />
      </section>
      <Signals job={job} signals={signals} />
      <GridSection job={job.name} grid={grid} scope={scope} view={view} />
      <Readiness job={job.name} readiness={signals.readiness} />
      {errors.items.length > 0 && (
        <Section
          title="Errors in these runs"
          aside={
            <>
              {errors.nextCursor && <Link href={withQuery("/errors", scope)}>All errors</Link>}
              <CsvLink path="/errors" query={scope} />
            </>
          }
        >
          <ErrorTable errors={errors.items} scope={scope} />
        </Section>
      )}
      <Section title="Pass rate">
        <RateChart timeline={timeline} />
        <JobControls job={job} view={view} />
      </Section>
      {changePoints.length > 0 && <Shifts job={job.name} changePoints={changePoints} lastPasses={lastPasses} />}
      {labels.length > 0 && (
        <Section
          title="Variants"
          aside={!isStatic() && <Link href={withQuery("/variants", scope)}>Choose the matrix</Link>}
        >
          <p>{variantsInWords(labels).join(" ")}</p>
          <VariantTables labels={labels} matrix={variants.matrix} scope={scope} />
        </Section>
      )}
      {durations.length > 0 && <Durations job={job.name} durations={durations} />}
      <Section
        id="runs"
        title={pull ? `Runs on #${pull}` : "Runs"}
        aside={
          <CsvLink
            path={`${jobPath(job.name)}/runs`}
            query={{ from: job.window.from, to: job.window.to, outcome, pull }}
          />
        }
      >
        <Tabs
          label="Outcomes"
          tabs={[
            { name: "All", href: view.href({ outcome: null, pull: null }), current: !outcome && !pull },
            ...OUTCOMES.filter((one) => counts[one] > 0).map((one) => ({
              name: `${OUTCOME_WORDS[one]} (${formatCount(counts[one])})`,
              href: view.href({ outcome: one, pull: null }),
              current: one === outcome,
            })),
          ]}
        />
        <PickableRuns
          runs={runs.items}
          empty="No run matches."
          more={
            isStatic()
              ? []
              : [
                  {
                    head: "Before and after",
                    cell: ({ buildId }) => <Link href={jobPath(job.name, { at: buildId })}>Compare here</Link>,
                  },
                ]
          }
        />
        <Pager view={view} nextCursor={runs.nextCursor} section="runs" />
      </Section>
    </>
  );
}

function JobAnswer({ job, target }: { job: JobReport; target: number }) {
  const { tone, headline, rest, dates } = jobAnswer(job, target);
  return (
    <>
      <p className="lead">
        <strong className={tone}>{headline}</strong>
        {rest}
      </p>
      <p className="muted">
        {dates} {likelyRateInWords(job)} {uncountedInWords(job)}
      </p>
    </>
  );
}
