import { Field, RangeFields } from "@/app/components/fields";
import { Link, Outside } from "@/app/components/link";
import { QueryForm } from "@/app/components/query-form";
import { SyntheticTag } from "@/app/components/section";
import type { View } from "@/app/shell/page-of";
import type { JobReport } from "@/lib/contracts/jobs";
import { formatTime, plural } from "@/lib/domain/format";
import { changePath, jobPath } from "@/lib/domain/links";

export function JobHead({
  name,
  type,
  repo,
  synthetic,
  runs,
  newestAt,
  lastSyncAt,
  lastError,
  testgrid,
  changes,
}: JobReport) {
  return (
    <div className="stack tight">
      <h1>
        {name}
        <SyntheticTag synthetic={synthetic} />
      </h1>
      <p className="muted">
        A {type}
        {repo && ` of ${repo}`}, with {plural(runs, "stored run")}.
        {newestAt && ` The newest started on ${formatTime(newestAt)}.`}
        {lastSyncAt && ` Last synced on ${formatTime(lastSyncAt)}.`}{" "}
        {testgrid && <Outside href={testgrid}>TestGrid</Outside>}
      </p>
      {lastError && <p className="flaky">Its last sync failed, so runs may be missing. {lastError}</p>}
      {changes.map(({ id, title }) => (
        <p key={id} className="muted">
          Watched change: <Link href={changePath(id)}>{title}</Link>
        </p>
      ))}
    </div>
  );
}

export function JobControls({ job, view }: { job: JobReport; view: View }) {
  const { from, to, at } = view.fields;
  const firstDay = job.oldestAt?.slice(0, 10);
  return (
    <QueryForm label="Dates to show">
      <RangeFields view={view} />
      <Field view={view} name="at" label="Compare at" placeholder="A date, a time or a build ID" size={26} />
      <button>Show</button>
      {(from || to || at) && <Link href={jobPath(job.name)}>Last 30 days</Link>}
      {(at || to || from !== firstDay) && <Link href={jobPath(job.name, { from: firstDay })}>All runs</Link>}
    </QueryForm>
  );
}
