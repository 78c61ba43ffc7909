import type { JobSignals } from "@/lib/reports/rates/signals";
import type { JobReport } from "@/lib/contracts/jobs";
import { Outages } from "./outages";
import { StoppedTests } from "./stopped-tests";

/** What qualifies a job's rate. Each part shows only where it has something to say. */
export function Signals({ job, signals }: { job: JobReport; signals: JobSignals }) {
  return (
    <>
      <StoppedTests tests={signals.stoppedTests} />
      <Outages outages={job.outages} />
    </>
  );
}
