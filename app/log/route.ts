import { pageOfDeckLog } from "@/lib/domain/search";
import { redirectTo } from "../shell/redirect";

/** Swapping Prow's host for ours in a link to a run's raw log opens that run here. */
export function GET({ url }: Request): never {
  redirectTo(pageOfDeckLog(new URL(url).searchParams) ?? "/jobs");
}
