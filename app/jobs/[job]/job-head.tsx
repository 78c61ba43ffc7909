import type { ReactNode } from "react";
import { Field, KeptField, RangeFields } from "@/app/components/fields";
import { Link, Outside, PlainLink } from "@/app/components/link";
import { QueryForm } from "@/app/components/query-form";
import { PageHead } from "@/app/components/page-head";
import { Time } from "@/app/components/time";
import type { View } from "@/app/shell/view";
import type { JobReport } from "@/lib/contracts/jobs";
import { plural } from "@/lib/base/format";
import { changePath, jobPath } from "@/lib/contracts/links";
import { LAST_COMPLETE_SYNC, SYNC_FAILED } from "@/lib/render/words/sync-words";

const LISTED_CHANGES = 5;

/** `answer` is that of the view below. */
export function JobHead({
  job,
  answer,
  action,
  children,
}: {
  job: JobReport;
  answer: string;
  action?: ReactNode;
  children?: ReactNode;
}) {
  const { name, type, repo, synthetic, runs, lastSyncAt, testgrid } = job;
  return (
    <PageHead title={name} answer={answer} synthetic={synthetic} action={action} isQuiet>
      <p className="muted">
        A {type}
        {repo && ` of ${repo}`}, with {plural(runs, "stored run")}
        {testgrid && (
          <>
            {" · "}
            <Outside href={testgrid}>TestGrid</Outside>
          </>
        )}
        {" · "}
        <PlainLink href={`/api/v1/badges${jobPath(name)}`}>Badge</PlainLink>
      </p>
      {job.lastError && (
        <p className="flaky">
          {SYNC_FAILED} {job.lastError}{" "}
          {lastSyncAt && (
            <>
              {LAST_COMPLETE_SYNC} <Time at={lastSyncAt} />.
            </>
          )}
        </p>
      )}
      {children}
    </PageHead>
  );
}

export function WatchedChanges({ job: { changes } }: { job: JobReport }) {
  return (
    changes.length > 0 && (
      <p className="muted">
        Watched {changes.length > 1 ? "changes" : "change"}:{" "}
        {changes.slice(0, LISTED_CHANGES).map(({ id, title }, index) => (
          <span key={id}>
            {index > 0 && " · "}
            <Link href={changePath(id)}>{title}</Link>
          </span>
        ))}
      </p>
    )
  );
}

export function JobControls({ job, view }: { job: JobReport; view: View }) {
  const { from, to, at } = view.fields;
  const firstDay = job.oldestAt?.slice(0, 10);
  return (
    <QueryForm label="Dates to show">
      <RangeFields view={view} />
      <Field view={view} name="at" label="Compare at" placeholder="A date, a time or a build ID" size={26} />
      <KeptField view={view} name="asOf" />
      <button>Show</button>
      {(from || to || at) && <Link href={jobPath(job.name)}>Last 30 days</Link>}
      {(at || to || from !== firstDay) && <Link href={jobPath(job.name, { from: firstDay })}>All runs</Link>}
    </QueryForm>
  );
}
