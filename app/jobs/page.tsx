import { jobsQuery } from "@/lib/contracts/jobs";
import { listJobs } from "@/lib/reports/job/jobs";
import { Field } from "../components/fields";
import { JobTable } from "../components/job-table";
import { Link } from "../components/link";
import { QueryForm } from "../components/query-form";
import { Pager } from "../components/section";
import { pageOf } from "../shell/page-of";

export const metadata = { title: "Jobs" };

export default pageOf(jobsQuery, async (context, query, view) => {
  const { items, nextCursor } = await listJobs(context, query);
  return (
    <section className="stack">
      <h1>Jobs, worst first</h1>
      <p className="muted">
        Each rate covers the 30 days up to the job&apos;s newest run. Jobs that have stopped running come last.
      </p>
      <QueryForm label="Filter jobs">
        <Field view={view} name="q" label="Name contains" />
        <button>Filter</button>
        {query.q && <Link href="/jobs">Clear</Link>}
      </QueryForm>
      <JobTable
        jobs={items}
        empty={query.q ? "No job's name contains that." : 'No runs are stored yet. Fetch them with "flakeproof sync".'}
      />
      <Pager view={view} nextCursor={nextCursor} />
    </section>
  );
});
