import { pageOfDeckPath } from "@/lib/domain/search";
import { redirectTo } from "./redirect";

/** Swapping Prow's host for ours in a link opens the same run or job here. */
export async function redirectProwPath(
  _: Request,
  { params }: { params: Promise<{ path: string[] }> },
): Promise<never> {
  redirectTo(pageOfDeckPath((await params).path));
}
