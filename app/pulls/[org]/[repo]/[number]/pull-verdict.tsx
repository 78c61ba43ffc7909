import { OverallAnswer } from "@/app/changes/[id]/overall-answer";
import { CopyCode } from "@/app/components/copy";
import { Link } from "@/app/components/link";
import { Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import type { PullJob } from "@/lib/contracts/pulls";
import { beforeInWords, rateInWords, standingInWords } from "@/lib/render/words/change-words";

/** What a fix did: one verdict, then a row for each job. */
export function PullVerdict({
  change,
  jobs,
  verdictPath,
}: {
  change: ChangeReport;
  jobs: PullJob[];
  verdictPath: (job: string) => string;
}) {
  const { nextStep, waitingFor } = change.overall;
  const awaited = nextStep?.startsWith("Rerun")
    ? jobs.filter(({ job }) => waitingFor.some((one) => one.job === job))
    : [];
  return (
    <Section title="What it did">
      <OverallAnswer {...change}>
        {[...new Set(awaited.map(({ rerunCommand }) => rerunCommand))].map((command) => (
          <CopyCode key={command} text={command} />
        ))}
      </OverallAnswer>
      {change.comparisons.length > 0 && (
        <Table<ChangeComparison>
          label="Each job, before and after"
          compact
          rows={change.comparisons}
          columns={[
            { head: "Job", kind: "wide", cell: ({ job }) => <Link href={verdictPath(job)}>{job}</Link> },
            { head: "Pass rate", cell: standingInWords },
            { head: "Passed before", kind: "number", cell: beforeInWords },
            { head: "Passed after", kind: "number", cell: ({ after }) => rateInWords(after) },
          ]}
        />
      )}
    </Section>
  );
}
