import { wantsComments } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { distinct, groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { DAY } from "@/lib/base/time";
import { findCommentAuthor, findCommentDigest, recordComment } from "@/lib/db/comments";
import { findErrorTitles } from "@/lib/db/failures";
import { findTracker } from "@/lib/db/issues";
import { withLease } from "@/lib/db/lease";
import { isLinking, keyOf } from "@/lib/domain/issue/issue";
import { keyOfPull, type PullName } from "@/lib/domain/run/pull";
import type { GitHub } from "@/lib/github/client";
import { writeStickyComment } from "@/lib/github/sticky-comment";
import { issueAsMarkdown, type ErrorNews } from "@/lib/render/markdown/issue-comment";
import { COMMENT_MARKER } from "@/lib/render/markdown/pull-comment";
import { findIssueRepos } from "@/lib/reports/life/issue-repos";
import { findLives } from "@/lib/reports/life/lives";
import { reportStory } from "@/lib/reports/life/story";

/** Older news gets no first comment, so switching comments on wakes no old threads. */
const RECENT = 7 * DAY;

export interface IssueNews {
  name: PullName;
  errors: ErrorNews[];
}

/** For each linked issue in a repo that has opted in, whether its errors are gone or back. */
export async function findIssueNews(): Promise<IssueNews[]> {
  const context = currentContext();
  if (context.config.comments.length === 0) return [];
  const { read } = await findIssueRepos(context);
  const links = (await findTracker()).links.filter(
    ({ repo, reason }) => isLinking(reason) && read.includes(repo) && wantsComments(repo, context.config),
  );
  const ids = distinct(links.map(({ errorId }) => errorId));
  const titles = await findErrorTitles(ids);
  const newsOf = new Map<string, ErrorNews>();
  for (const life of await findLives(context, ids)) {
    const isSettled = life.state === "gone" || life.state === "returned";
    const story = isSettled ? (await reportStory(context, life)).story : [];
    const event = story.findLast(({ kind }) => kind === life.state) ?? null;
    newsOf.set(life.id, { id: life.id, title: titles.get(life.id) ?? "", event });
  }
  return [...groupBy(links, keyOf).values()].map((own) => ({
    name: { repo: own[0]!.repo, pull: own[0]!.number },
    errors: own.map(({ errorId }) => newsOf.get(errorId)!),
  }));
}

/** Leaves GitHub alone unless what the comment says has changed. */
export async function commentOnIssue(github: GitHub, { name, errors }: IssueNews): Promise<void> {
  const digest = shortHash(errors.map(({ id, event }) => [id, event?.kind, event?.change]));
  const mayPost = errors.some(({ event }) => event && Date.parse(event.at) > Date.now() - RECENT);
  const last = await findCommentDigest(name);
  if (digest === last || (!mayPost && !last)) return;
  await withLease(`comment ${keyOfPull(name)}`, async () => {
    const body = issueAsMarkdown(errors, currentContext().config.publicUrl);
    const comment = { body, marker: COMMENT_MARKER, mayPost, lastAuthor: await findCommentAuthor() };
    await recordComment(name, digest, (await writeStickyComment(github, name, comment)).author);
  });
}
