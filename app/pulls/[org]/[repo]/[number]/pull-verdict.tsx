import { addsToAnswer, JobRows } from "@/app/changes/[id]/job-rows";
import { OverallAnswer } from "@/app/changes/[id]/overall-answer";
import { StillRateChart } from "@/app/charts/still-rate-chart";
import { CopyCode } from "@/app/components/copy";
import { Link } from "@/app/components/link";
import { distinct } from "@/lib/base/collections";
import type { ChangeReport } from "@/lib/contracts/changes";
import type { PullJob } from "@/lib/contracts/pulls";
import type { Timeline } from "@/lib/contracts/timeline";

interface Props {
  change: ChangeReport;
  timeline?: Timeline;
  jobs: PullJob[];
  verdictPath(job: string, branch?: string | null): string;
}

/** What a fix did: one verdict with its chart, then a row for each job. */
export function PullVerdict({ change, timeline, jobs, verdictPath }: Props) {
  const { nextStep, waitingFor } = change.overall;
  const awaited = nextStep?.startsWith("Rerun")
    ? jobs.filter(({ job }) => waitingFor.some((one) => one.job === job))
    : [];
  return (
    <>
      <OverallAnswer
        change={change}
        timeline={timeline}
        Chart={StillRateChart}
        action={distinct(awaited.map(({ rerunCommand }) => rerunCommand)).map((command) => (
          <CopyCode key={command} text={command} />
        ))}
        evidence={timeline && <Link href={verdictPath(timeline.job)}>The evidence, the checks and every run</Link>}
      />
      {addsToAnswer(change) && <JobRows change={change} hrefOf={({ job, branch }) => verdictPath(job, branch)} />}
    </>
  );
}
