import { currentResponse } from "@/lib/base/page-status";
import { jobPath } from "@/lib/contracts/links";
import { Link } from "../components/link";

/** A page whose subject is not stored, with the reason. `inPath` are the fields of the page's path. */
export function showMissing(reason: string, { job, buildId }: Record<string, string | undefined>) {
  const response = currentResponse.getStore();
  if (response) response.statusCode = 404;
  return (
    <section className="stack prose">
      <h1>Not found</h1>
      <p>{reason}</p>
      <p>
        Search above, or see{" "}
        {job && buildId && (
          <>
            <Link href={jobPath(job)}>this job</Link> or{" "}
          </>
        )}
        <Link href="/jobs">every stored job</Link>.
      </p>
    </section>
  );
}
