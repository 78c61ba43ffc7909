import { z } from "zod";
import type { ChangeReport } from "@/lib/contracts/changes";
import { formatPercent, plural } from "@/lib/base/format";
import { changePath, withQuery } from "@/lib/contracts/links";
import { getHome } from "@/lib/reports/board/home";
import { mergeInWords } from "@/lib/render/words/change-words";
import { CopyMarkdown } from "./components/copy";
import { ErrorTable } from "./components/cost-tables";
import { JobTable } from "./components/job-table";
import { Link } from "./components/link";
import { IncompleteNote, Pager, Preformatted, Section } from "./components/section";
import { Table } from "./components/table";
import { VerdictSentence } from "./components/verdict";
import { pageOf } from "./shell/page-of";
import { shortPage } from "./shell/paging";

type Home = Awaited<ReturnType<typeof getHome>>;

export default pageOf(z.object(shortPage(40)), async (context, query, view) => {
  const home = await getHome(context, query);
  const { totals, errors, changes, jobs } = home;
  return (
    <>
      {totals.jobs === 0 ? (
        <NothingStored sources={home.sources} />
      ) : (
        <div className="page-head">
          <h1>{headline(home)}</h1>
          <CopyMarkdown path="/digest" label="Copy the week as Markdown" />
        </div>
      )}
      {errors.length > 0 && (
        <Section
          title={`What costs most, in ${totals.live > 0 ? "the" : "each job's"} last 30 days`}
          aside={
            <>
              <Link href={withQuery("/errors", { from: home.weekFrom })}>This week</Link>
              <Link href="/errors">All errors</Link>
              <Link href="/tests">Flaky tests</Link>
            </>
          }
        >
          <IncompleteNote complete={home.complete} />
          <ErrorTable errors={errors} scope={{ recent: totals.live > 0 ? "live" : "all" }} />
        </Section>
      )}
      <Section title="Watched changes">
        <Table
          label="Watched changes"
          rows={changes}
          empty={
            <>
              None yet. Declare one under <code>changes</code> in flakeproof.yaml, or open a job and compare it at any
              date.
            </>
          }
          columns={[{ head: "Did it fix the job?", kind: "wide", cell: (change) => <ChangeRow {...change} /> }]}
        />
      </Section>
      {totals.jobs > 0 && (
        <Section
          id="jobs"
          title="Jobs, worst first"
          aside={<span className="muted">The 30 days up to each job&apos;s newest run</span>}
        >
          <JobTable jobs={jobs.items} empty="There are no more." />
          <Pager view={view} nextCursor={jobs.nextCursor} section="jobs" />
        </Section>
      )}
    </>
  );
});

function headline({ totals: { jobs, live, belowTarget }, target }: Home): string {
  const standing = `${belowTarget || "None"} of ${plural(live || jobs, "job")} passed less than ${formatPercent(target)} of the time.`;
  if (live === 0) return `${standing} None has run lately, so all are stale.`;
  return jobs > live ? `${standing} ${plural(jobs - live, "more has", "more have")} stopped running.` : standing;
}

function ChangeRow(change: ChangeReport) {
  const { id, title, pull, overall } = change;
  return (
    <div className="change-row">
      <div>
        <Link href={changePath(id)}>{title}</Link>
        <p className="small muted">
          {pull !== null && `#${pull}, `}
          {mergeInWords(change)}
        </p>
      </div>
      <VerdictSentence {...overall} />
    </div>
  );
}

function NothingStored({ sources }: Pick<Home, "sources">) {
  if (sources.some(({ syncing, lastError }) => syncing && !lastError)) return <h1>The first runs are on their way.</h1>;
  const failed = sources.find(({ lastError }) => lastError);
  return (
    <section className="stack prose">
      <h1>{failed ? `No runs yet: ${failed.url} could not be synced.` : "No runs are stored yet."}</h1>
      <p>
        {failed ? (
          "The sync tries again by itself. Meanwhile, the"
        ) : (
          <>
            Fetch them with <code>flakeproof sync</code>. The
          </>
        )}{" "}
        demo needs no network, and shows every page on an invented project:
      </p>
      <Preformatted>npm run demo -- --port 3001</Preformatted>
      <p>
        To follow your own project, give <code>flakeproof init</code> a link to one of its Prow runs. The{" "}
        <Link href="/evidence">calculator</Link> needs no data at all.
      </p>
    </section>
  );
}
