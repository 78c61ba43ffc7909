import { redirect } from "next/navigation";
import { runPath } from "@/lib/contracts/links";
import { pageOfProwPath } from "@/lib/reports/failure/search";

/** Swapping Prow's host for ours in a link opens the same run or job here. */
export async function redirectProwPath(
  _: Request,
  { params }: { params: Promise<{ path: string[] }> },
): Promise<never> {
  const { path } = await params;
  const [kind, job, buildId] = path;
  redirect(kind === "prowjob" && job && buildId ? runPath(job, buildId) : (pageOfProwPath(path.join("/")) ?? "/jobs"));
}
