import type { PullName } from "@/lib/domain/run/pull";
import { database } from "../client";

/** The PRs that have a comment of ours whose digest starts so. Their repos are in lower case. */
export async function findPullsWithComment(digestStart = ""): Promise<PullName[]> {
  const where = { digest: { startsWith: digestStart } };
  return (await database()).comment.findMany({ where, select: { repo: true, pull: true } });
}
