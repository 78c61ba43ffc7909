import { Link } from "@/app/components/link";
import { formatDate, plural } from "@/lib/base/format";
import { jobPath } from "@/lib/contracts/links";
import type { StoppedTestReport } from "@/lib/contracts/tests";
import { stoppedAdvice } from "@/lib/render/words/test-words";

const NAMED_JOBS = 5;

/** The jobs that no longer run a test. */
export function Stopped({ stopped }: { stopped: StoppedTestReport[] }) {
  const others = stopped.length - NAMED_JOBS;
  return (
    <p className="answer">
      <strong>Stopped running</strong>
      {stopped.slice(0, NAMED_JOBS).map(({ job, since }, index) => (
        <span key={job}>
          {index > 0 && ","} in <Link href={`${jobPath(job)}#stopped`}>{job}</Link> since {formatDate(since)}
        </span>
      ))}
      {others > 0 && `, and in ${plural(others, "more job")}`}.{" "}
      {stoppedAdvice(1, stopped.filter(({ wasFailing }) => wasFailing).length)}
    </p>
  );
}
