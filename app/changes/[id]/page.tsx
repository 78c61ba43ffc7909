import { ComparisonDetail } from "@/app/comparison/comparison-detail";
import { KeptField, RangeFields, DateField } from "@/app/components/fields";
import { Link, Outside } from "@/app/components/link";
import { QueryForm } from "@/app/components/query-form";
import { CsvLink, Section, Tabs } from "@/app/components/section";
import { pageOf, titled } from "@/app/shell/page-of";
import { shortPage } from "@/app/shell/paging";
import { changeRunsQuery } from "@/lib/contracts/changes";
import { formatTime } from "@/lib/domain/format";
import { changePath, pullUrl, withQuery } from "@/lib/domain/links";
import { toIso } from "@/lib/domain/time";
import { getChangeView } from "@/lib/reports/change-view";
import { JobAnswer } from "./job-answer";
import { MissingHistory, NoJobs } from "./missing-runs";

export const generateMetadata = titled(({ id }) => id!);

export default pageOf(changeRunsQuery.extend(shortPage(25)), async (query, view) => {
  const { change, jobs, detail, sampleUrl } = await getChangeView(query);
  const { id, title, repo, pull, mergedAt, asOf, missingHistory } = change;
  const window = { from: view.fields.from, to: view.fields.to, asOf: view.fields.asOf };
  const isNarrowed = Object.values(window).some(Boolean);
  const unmatchedClaims = change.claims.filter(
    (claim) => !jobs.some(({ comparison }) => comparison.claims.some(({ job }) => job === claim.job)),
  );
  return (
    <>
      <div className="stack tight">
        <h1>{title}</h1>
        <p className="muted">
          {pull !== null && (
            <>
              <Outside href={pullUrl({ ...change, url: sampleUrl }, pull)}>
                {repo}#{pull}
              </Outside>
              ,{" "}
            </>
          )}
          {mergedAt
            ? `merged ${formatTime(mergedAt)}`
            : change.declared
              ? "not merged"
              : "not declared in the config, so taken as open"}
          .
          {isNarrowed && (
            <>
              {" "}
              <strong>{asOf ? `As it stood on ${formatTime(asOf)}.` : "Within chosen dates."}</strong>{" "}
              <Link href={changePath(id)}>Show the current verdict</Link>
            </>
          )}
        </p>
      </div>

      {jobs.map((job) => (
        <JobAnswer key={job.comparison.job} {...job} error={change.error} view={view} />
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
                tabs={jobs.map(({ comparison: { job } }) => ({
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
                <a href={withQuery(`/api/v1${changePath(id)}`, window)}>JSON</a>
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
