import { redirect } from "next/navigation";
import { pullPath } from "@/lib/contracts/links";
import { parsePullName } from "@/lib/domain/run/pull";

/** Swapping Prow's host for ours in the link of its own comment opens the same PR here. */
export function GET({ url }: Request): never {
  const query = new URL(url).searchParams;
  const name = parsePullName(`${query.get("org")}/${query.get("repo")}#${query.get("pr")}`);
  redirect(name ? pullPath(name.repo, name.pull) : "/search");
}
