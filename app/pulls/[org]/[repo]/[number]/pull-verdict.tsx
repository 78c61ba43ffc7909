import { addsToAnswer, JobRows } from "@/app/changes/[id]/job-rows";
import { OverallAnswer } from "@/app/changes/[id]/overall-answer";
import { StillRateChart } from "@/app/charts/still-rate-chart";
import { CopyCode } from "@/app/components/copy";
import { Link } from "@/app/components/link";
import type { ChangeReport } from "@/lib/contracts/changes";
import type { PullJob } from "@/lib/contracts/pulls";
import type { Timeline } from "@/lib/contracts/timeline";
import { rerunCommandsFor } from "@/lib/reports/pull/pull-verdicts";

interface Props {
  change: ChangeReport;
  timeline?: Timeline;
  jobs: PullJob[];
  verdictPath(job: string, branch?: string | null): string;
}

/** What a fix did: one verdict with its chart, then a row for each job. */
export function PullVerdict({ change, timeline, jobs, verdictPath }: Props) {
  return (
    <>
      <OverallAnswer
        change={change}
        timeline={timeline}
        Chart={StillRateChart}
        action={rerunCommandsFor(change, jobs).map((command) => (
          <CopyCode key={command} text={command} />
        ))}
        evidence={timeline && <Link href={verdictPath(timeline.job)}>The evidence, the checks and every run</Link>}
      />
      {addsToAnswer(change) && <JobRows change={change} hrefOf={({ job, branch }) => verdictPath(job, branch)} />}
    </>
  );
}
