import { ComparisonDetail } from "@/app/comparison/comparison-detail";
import { CopyMarkdown } from "@/app/components/copy";
import { KeptField, RangeFields, DateField } from "@/app/components/fields";
import { Link, Outside } from "@/app/components/link";
import { AsOfNote, PageHead } from "@/app/components/page-head";
import { QueryForm } from "@/app/components/query-form";
import { CsvLink, Section, Tabs } from "@/app/components/section";
import { Time } from "@/app/components/time";
import { pageOf, type PageProps } from "@/app/shell/page-of";
import { shortPage } from "@/app/shell/paging";
import { currentContext } from "@/lib/config/context";
import { changeRunsQuery, type ChangeReport } from "@/lib/contracts/changes";
import { changePath, pullPath, pullUrl, withQuery } from "@/lib/contracts/links";
import { toIso } from "@/lib/base/time";
import { getChangeView } from "@/lib/reports/change/change-view";
import { requireChange } from "@/lib/reports/change/find-change";
import { JobAnswer } from "./job-answer";
import { MissingHistory, NoJobs } from "./missing-runs";

export async function generateMetadata(props: PageProps) {
  // The page itself says what is wrong with a change that cannot be found.
  return { title: (await requireChange(currentContext(), (await props.params).id!).catch(() => null))?.title };
}

export default pageOf(changeRunsQuery.extend(shortPage(25)), async (context, query, view) => {
  const { change, jobs, detail, sampleUrl } = await getChangeView(context, query);
  const { id, title, asOf, missingHistory, comparisons } = change;
  const window = { from: view.fields.from, to: view.fields.to, asOf: view.fields.asOf };
  const unmatchedClaims = change.claims.filter(
    (claim) => !comparisons.some(({ claims }) => claims.some(({ job }) => job === claim.job)),
  );
  const lead = comparisons.find(({ verdict }) => verdict !== "no-data") ?? comparisons[0];
  const api = (path: string, more = {}) => withQuery(`/api/v1${path}`, { ...window, ...more });
  return (
    <>
      <PageHead
        title={title}
        answer={lead ? `${lead.summary} (${lead.job})` : "No data: none of its jobs is stored."}
        synthetic={change.synthetic}
        action={<CopyMarkdown path={changePath(id)} query={window} />}
      >
        <ChangeFacts {...change} sampleUrl={sampleUrl} />
        <AsOfNote asOf={asOf} current={changePath(id)} />
        {!asOf && (window.from || window.to) && (
          <p>
            <strong>Within chosen dates.</strong> <Link href={changePath(id)}>Show the usual verdict</Link>
          </p>
        )}
      </PageHead>

      {jobs.map((job) => (
        <JobAnswer
          key={job.comparison.job}
          {...job}
          error={change.error}
          canFillGap={Boolean(missingHistory?.blocksVerdict)}
          view={view}
        />
      ))}
      {(jobs.length === 0 || unmatchedClaims.length > 0) && <NoJobs change={change} claims={unmatchedClaims} />}
      {missingHistory?.blocksVerdict && <MissingHistory {...missingHistory} />}

      {detail && (
        <>
          {jobs.length > 1 && (
            <div className="stack ruled" id="detail">
              <h2>In detail</h2>
              <Tabs
                label="Jobs of this change"
                tabs={comparisons.map(({ job }) => ({
                  name: job,
                  href: view.href({ job, side: null }),
                  current: job === detail.comparison.job,
                }))}
              />
            </div>
          )}
          <ComparisonDetail
            {...detail}
            view={view}
            api={{ path: changePath(id), query: { ...window, job: detail.comparison.job } }}
          />
          <Section
            title="Choose the dates, or share this verdict"
            aside={
              <>
                <Link href={view.href({ asOf: window.asOf || toIso(Date.now()) })}>
                  Link that keeps today&apos;s figures
                </Link>
                <a href={api(`${changePath(id)}/chart.svg`, { job: detail.comparison.job })}>Chart as SVG</a>
                <a href={api(`/badges${changePath(id)}`)}>Badge</a>
                <a href={api(changePath(id))}>JSON</a>
                <CsvLink path={changePath(id)} query={window} />
              </>
            }
          >
            <QueryForm label="Dates to compare">
              <RangeFields view={view} />
              <DateField view={view} name="asOf" label="As of" />
              <KeptField view={view} name="job" />
              <button>Compare</button>
            </QueryForm>
          </Section>
        </>
      )}
      {missingHistory && !missingHistory.blocksVerdict && <MissingHistory {...missingHistory} />}
    </>
  );
});

function ChangeFacts({
  repo,
  pull,
  mergedAt,
  synthetic,
  asOf,
  sampleUrl,
}: ChangeReport & { sampleUrl?: string | null }) {
  const hasPull = repo !== null && pull !== null;
  return (
    <p className="muted">
      {hasPull && (
        <>
          <Outside href={pullUrl({ repo, synthetic, url: sampleUrl }, pull)}>
            {repo}#{pull}
          </Outside>
          ,{" "}
        </>
      )}
      {mergedAt ? (
        <>
          merged <Time at={mergedAt} />
        </>
      ) : (
        "not known to be merged"
      )}
      . {hasPull && <Link href={pullPath(repo, pull, { asOf })}>The PR&apos;s own runs</Link>}
    </p>
  );
}
