import { GroupChoices } from "@/app/board/group-choices";
import { jobsQuery } from "@/lib/contracts/jobs";
import { NO_RUNS_YET } from "@/lib/render/words/sync-words";
import { listJobs } from "@/lib/reports/job/jobs";
import { Field, KeptField } from "../components/fields";
import { JobTable } from "../components/job-table";
import { Link } from "../components/link";
import { QueryForm } from "../components/query-form";
import { IncompleteNote, Pager } from "../components/section";
import { pageOf } from "../shell/page-of";

export const metadata = { title: "Jobs" };

export default pageOf(jobsQuery, async (context, query, view) => {
  const { items, nextCursor, complete } = await listJobs(context, query);
  return (
    <section className="stack">
      <h1>Jobs, worst first</h1>
      <GroupChoices config={context.config} view={view} />
      <QueryForm label="Filter jobs">
        <KeptField view={view} name="group" />
        <Field view={view} name="q" label="Job" placeholder="Part of a name, or a glob" size={34} />
        <button>Filter</button>
        {query.q && <Link href={view.href({ q: null })}>Clear</Link>}
      </QueryForm>
      <IncompleteNote complete={complete} />
      <JobTable
        jobs={items}
        empty={
          query.q
            ? `No job matches "${query.q}".`
            : query.group
              ? "No stored job is in this group."
              : `${NO_RUNS_YET} Fetch them with "flakeproof sync".`
        }
      />
      {items.length > 0 && (
        <p className="small muted">
          Each rate covers the 30 days up to the job&apos;s newest run. Jobs that have stopped running come last.
        </p>
      )}
      <Pager view={view} nextCursor={nextCursor} />
    </section>
  );
});
