import { RateChart } from "@/app/charts/rate-chart";
import { ComparisonDetail } from "@/app/comparison/comparison-detail";
import { CopyMarkdown } from "@/app/components/copy";
import { KeptField, RangeFields, DateField } from "@/app/components/fields";
import { Fold } from "@/app/components/fold";
import { Link, Outside, PlainLink } from "@/app/components/link";
import { AsOfNote, PageHead } from "@/app/components/page-head";
import { QueryForm } from "@/app/components/query-form";
import { CsvLink } from "@/app/components/section";
import { Time } from "@/app/components/time";
import { pageOf, type PageProps } from "@/app/shell/page-of";
import { shortPage } from "@/app/shell/paging";
import { currentContext } from "@/lib/config/context";
import { changeRunsQuery, type ChangeReport } from "@/lib/contracts/changes";
import { changePath, pullPath, pullUrl, withQuery } from "@/lib/contracts/links";
import { isStatic } from "@/lib/contracts/site/site";
import { frozenQueryOf } from "@/lib/render/markdown/change";
import { unmergedInWords } from "@/lib/render/words/change-words";
import { jobShortenerOf } from "@/lib/render/words/job-names";
import { getChangeView } from "@/lib/reports/change/change-view";
import { requireChange } from "@/lib/reports/change/find-change";
import { JobAnswer } from "./job-answer";
import { addsToAnswer, JobRows } from "./job-rows";
import { MissingHistory, NotStored } from "./missing-runs";
import { OverallAnswer } from "./overall-answer";

export async function generateMetadata(props: PageProps) {
  // The page itself says what is wrong with a change that cannot be found.
  return { title: (await requireChange(currentContext(), (await props.params).id!).catch(() => null))?.title };
}

export default pageOf(changeRunsQuery.extend(shortPage(25)), async (context, query, view) => {
  const { change, detail, sampleUrl } = await getChangeView(context, query);
  const { id, title, asOf, missingHistory, comparisons } = change;
  const window = { from: view.fields.from, to: view.fields.to, asOf: view.fields.asOf, frozen: view.fields.frozen };
  const unmatchedClaims = change.claims.filter(
    (claim) => !comparisons.some(({ claims }) => claims.some(({ job }) => job === claim.job)),
  );
  const { job, branch } = detail?.comparison ?? {};
  const shown = { job, branch: comparisons.filter((one) => one.job === job).length > 1 ? branch : undefined };
  const api = (path: string, more = {}) => withQuery(`/api/v1${path}`, { ...window, ...more });
  return (
    <>
      <PageHead
        title={title}
        answer={change.overall.summary}
        synthetic={change.synthetic}
        isQuiet
        action={
          <CopyMarkdown
            path={changePath(id)}
            query={{ ...window, frozen: change.frozen, job: view.fields.job, branch: view.fields.branch }}
          />
        }
      >
        <ChangeFacts {...change} sampleUrl={sampleUrl} frozen={window.frozen} />
        <AsOfNote asOf={asOf} current={changePath(id)} />
        {!asOf && (window.from || window.to) && (
          <p>
            <strong>Within chosen dates.</strong> <Link href={changePath(id)}>Show the usual verdict</Link>
          </p>
        )}
      </PageHead>

      <OverallAnswer
        change={change}
        timeline={detail?.timeline}
        Chart={RateChart}
        evidence={detail && <JobAnswer {...detail} overall={change.overall} view={view} />}
      />
      {addsToAnswer(change) && (
        <JobRows
          change={change}
          shown={detail?.comparison}
          hrefOf={(row) => view.href({ ...row, side: null }, "job")}
        />
      )}
      <NotStored change={change} claims={unmatchedClaims} />
      {missingHistory?.blocksVerdict && <MissingHistory {...change} />}

      {detail && (
        <>
          <ComparisonDetail
            {...detail}
            title={`Errors in ${jobShortenerOf(comparisons.map(({ job }) => job))(detail.comparison.job)}`}
            view={view}
            api={{ path: changePath(id), query: { ...window, ...shown } }}
          />
          {!isStatic() && (
            <Fold title="Choose the dates" isAskedFor={Boolean(window.from || window.to)}>
              <QueryForm label="Dates to compare">
                <RangeFields view={view} />
                <DateField view={view} name="asOf" label="As of" />
                <KeptField view={view} name="job" />
                <KeptField view={view} name="branch" />
                <KeptField view={view} name="frozen" />
                <button>Compare</button>
              </QueryForm>
            </Fold>
          )}
        </>
      )}
      {missingHistory && !missingHistory.blocksVerdict && <MissingHistory {...change} />}
      {detail && (
        <p className="inline small">
          <Link href={view.href(frozenQueryOf(context, change))}>Link that keeps today&apos;s figures</Link>
          <PlainLink href={api(`${changePath(id)}/chart.svg`, shown)}>Chart as SVG</PlainLink>
          <PlainLink href={api(`/badges${changePath(id)}`)}>Badge</PlainLink>
          <PlainLink href={api(changePath(id))}>JSON</PlainLink>
          <CsvLink path={changePath(id)} query={window} />
        </p>
      )}
    </>
  );
});

function ChangeFacts({
  repo,
  pull,
  mergedAt,
  lookup,
  backports,
  synthetic,
  frozen,
  sampleUrl,
}: Omit<ChangeReport, "frozen"> & { frozen?: string; sampleUrl?: string | null }) {
  const hasPull = repo !== null && pull !== null;
  return (
    <p className="muted">
      {hasPull && (
        <>
          <Outside href={pullUrl({ repo, synthetic, url: sampleUrl }, pull)}>
            <span className="wide-only">{repo}</span>#{pull}
          </Outside>
          ,{" "}
        </>
      )}
      {mergedAt ? (
        <>
          merged <Time at={mergedAt} />
        </>
      ) : (
        unmergedInWords({ lookup, synthetic })
      )}
      {backports.length > 0 && `, and cherry-picked to ${backports.map(({ branch }) => branch).join(", ")}`}.{" "}
      {hasPull && <Link href={pullPath(repo, pull, { frozen })}>The PR&apos;s own runs</Link>}
    </p>
  );
}
