import type { ReactNode } from "react";
import type { JobReport } from "@/lib/contracts/jobs";
import { formatInterval, formatShare } from "@/lib/base/format";
import { jobPath } from "@/lib/contracts/links";
import { jobShortenerOf } from "@/lib/render/words/job-names";
import { staleInWords, uncountedInWords } from "@/lib/render/words/job-words";
import { SYNC_FAILED } from "@/lib/render/words/sync-words";
import { Link } from "./link";
import { jobNamerOf } from "./long-names";
import { IntervalBar, percentOf } from "./rates";
import { SyntheticTag } from "./section";
import { Strip } from "./strip";
import { Table } from "./table";

/** `short` is the name without what the whole list shares. Failing that, it plays down the part that a repo's jobs all start with. */
function JobName({ name, repo, short }: JobReport & { short: ReactNode }) {
  if (short) return <Link href={jobPath(name)}>{short}</Link>;
  const shared = `${repo?.split("/").at(-1)}-`;
  const cut = name.includes(shared) ? name.indexOf(shared) + shared.length : 0;
  return (
    <Link href={jobPath(name)}>
      <span className="muted">{name.slice(0, cut)}</span>
      {name.slice(cut)}
    </Link>
  );
}

function JobCell({ job, short, tagSynthetic }: { job: JobReport; short: ReactNode; tagSynthetic: boolean }) {
  const { stale, lastError, synthetic } = job;
  const notes = `${stale ? staleInWords(job) : ""} ${uncountedInWords(job)}`.trim();
  return (
    <>
      <JobName {...job} short={short} />
      <SyntheticTag synthetic={synthetic && tagSynthetic} />
      {notes && <p className="small muted">{notes}</p>}
      {lastError && <p className="small flaky">{SYNC_FAILED}</p>}
    </>
  );
}

export function JobTable({ jobs, empty }: { jobs: JobReport[]; empty: string }) {
  const names = jobs.map(({ name }) => name);
  const [shorten, named] = [jobShortenerOf(names), jobNamerOf(names)];
  const isMixed = jobs.some(({ synthetic }) => !synthetic);
  return (
    <Table
      label="Jobs"
      rows={jobs}
      empty={empty}
      columns={[
        {
          head: "Job",
          kind: "wide",
          cell: (job) => (
            <JobCell job={job} short={shorten(job.name) !== job.name && named(job.name)} tagSynthetic={isMixed} />
          ),
        },
        { head: "Rate", kind: "number", cell: ({ window }) => percentOf(window) },
        {
          head: "Passed",
          kind: "number",
          cell: ({ name, window }) =>
            window.rate !== null && <Link href={`${jobPath(name)}#runs`}>{formatShare(window)}</Link>,
        },
        {
          head: "Likely",
          kind: "number muted wide-only",
          cell: ({ window }) => window.interval && formatInterval(window.interval),
        },
        {
          head: (
            <span className="axis-ends">
              <span>0%</span> <span>100%</span>
            </span>
          ),
          kind: "wide-only",
          cell: ({ window, reliable }) => <IntervalBar {...window} tone={reliable ? "passed" : "neutral"} />,
        },
        {
          head: "Recent runs, newest last",
          kind: "number wide-only",
          cell: (job) => <Strip name={job.name} stale={job.stale} runs={JSON.stringify(job.recent)} />,
        },
      ]}
    />
  );
}
