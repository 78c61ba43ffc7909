import { DurationChart, type TimedMark } from "@/app/charts/duration-chart";
import { Link } from "@/app/components/link";
import { OutcomeStatus } from "@/app/components/marks";
import { Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import type { TimedRun } from "@/lib/contracts/explore";
import { Time } from "@/app/components/time";
import { runPath } from "@/lib/contracts/links";
import { noSlowRunInWords } from "@/lib/render/words/duration-words";

const SLOW_RUNS = 10;

export function Durations({ job, durations }: { job: string; durations: TimedRun[] }) {
  const marks = durations.map(({ at, buildId, outcome, seconds, outlier }): TimedMark => [
    [Date.parse(at), buildId, outcome, false],
    seconds,
    outlier,
  ]);
  return (
    <Section title="How long runs take">
      <DurationChart
        job={job}
        runs={marks}
        timeoutSeconds={durations.findLast(({ timeoutSeconds }) => timeoutSeconds)?.timeoutSeconds ?? null}
      />
      <Table
        label="Unusually slow runs"
        compact
        rows={durations
          .filter(({ outlier }) => outlier)
          .slice(-SLOW_RUNS)
          .reverse()}
        empty={noSlowRunInWords(durations)}
        columns={[
          {
            head: "Latest slow runs",
            cell: ({ at, buildId }) => (
              <Link href={runPath(job, buildId)}>
                <Time at={at} />
              </Link>
            ),
          },
          { head: "Outcome", cell: ({ outcome }) => <OutcomeStatus outcome={outcome} /> },
          { head: "Took", kind: "wide", cell: ({ summary }) => summary },
        ]}
      />
    </Section>
  );
}
