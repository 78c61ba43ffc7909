import { currentContext } from "@/lib/config/context";
import { shortHash } from "@/lib/base/hash";
import { findCommentAuthor, findCommentDigest, recordComment } from "@/lib/db/github/comments";
import { withLease } from "@/lib/db/lease";
import { keyOfPull } from "@/lib/domain/run/pull";
import type { GitHub } from "@/lib/github/client";
import { writeStickyComment } from "@/lib/github/sticky-comment";
import { issueAsMarkdown } from "@/lib/render/markdown/issue-comment";
import { COMMENT_MARKER } from "@/lib/render/markdown/pull-comment";
import { hasNews, type ThreadNews } from "./error-news";

/** Leaves GitHub alone unless what the comment says has changed. */
export async function commentOnIssue(github: GitHub, { name, errors }: ThreadNews): Promise<void> {
  const digest = shortHash(errors.map(({ id, event }) => [id, event?.kind, event?.change]));
  const mayPost = hasNews(errors);
  const last = await findCommentDigest(name);
  if (digest === last || (!mayPost && !last)) return;
  await withLease(`comment ${keyOfPull(name)}`, async () => {
    const body = issueAsMarkdown(currentContext(), errors);
    const comment = { body, marker: COMMENT_MARKER, mayPost, lastAuthor: await findCommentAuthor() };
    await recordComment(name, digest, (await writeStickyComment(github, name, comment)).author);
  });
}
