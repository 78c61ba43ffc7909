import { pageOfPullHistory } from "@/lib/domain/search";
import { redirectTo } from "../shell/redirect";

/** Swapping Prow's host for ours in the link of its own comment opens the same PR here. */
export function GET({ url }: Request): never {
  redirectTo(pageOfPullHistory(new URL(url).searchParams));
}
