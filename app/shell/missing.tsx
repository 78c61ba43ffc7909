import { currentResponse } from "@/lib/base/page-status";
import type { Context } from "@/lib/config/context";
import { jobPath } from "@/lib/contracts/links";
import { findJob } from "@/lib/reports/job/jobs";
import { Link } from "../components/link";

/** A page whose subject is not stored, with the reason. `inPath` are the fields of the page's path. */
export async function showMissing(
  context: Context,
  reason: string,
  { job, buildId }: Record<string, string | undefined>,
) {
  const stored = job && buildId && (await findJob(context, job));
  const response = currentResponse.getStore();
  if (response) response.statusCode = 404;
  return (
    <section className="stack prose">
      <h1>Not found</h1>
      <p>{reason}</p>
      <p>
        Search above, or see{" "}
        {stored && (
          <>
            <Link href={jobPath(stored.name)}>this job</Link> or{" "}
          </>
        )}
        <Link href="/jobs">every stored job</Link>.
      </p>
    </section>
  );
}
