import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import type { PullName } from "@/lib/domain/run/pull";
import { isRateLimit, repoParts, retryAfterOf, statusOf, type GitHub } from "./client";
import { hasAppKey } from "./credentials";

export interface StickyComment {
  /** Starts with `marker`. */
  body: string;
  marker: string;
  /** False if it is only worth updating one that is there. */
  mayPost: boolean;
  /** The login under which GitHub filed the last comment that we posted. */
  lastAuthor: string | undefined;
}

export interface Written {
  action: "posted" | "edited" | "unchanged" | "skipped";
  url?: string;
  /** Our login, where a post has shown it. */
  author?: string;
}

/** Keeps one comment of ours on a PR, and edits none whose author is not known to be us. Each try lists the comments
 * anew, since a post that timed out may have landed. */
export async function writeStickyComment(github: GitHub, name: PullName, comment: StickyComment): Promise<Written> {
  /** The comments that were there when we first tried to post. */
  let earlier: Set<number> | undefined;
  async function attempt(): Promise<Written> {
    const { body, marker, mayPost, lastAuthor } = comment;
    const login = (await ownLogin(github)) ?? appLogin() ?? (isBot(lastAuthor) ? lastAuthor : undefined);
    const issue = { ...repoParts(name.repo), issue_number: name.pull };
    const comments = await github.paginate(github.rest.issues.listComments, { ...issue, per_page: 100 });
    // GitHub trims a body, and a browser's edit changes its line ends.
    const isCurrent = (found: { body?: string }) => found.body?.replaceAll("\r\n", "\n").trim() === body.trim();
    const ours = comments.find((found) => found.body?.startsWith(marker) && login && found.user?.login === login);
    if (ours && isCurrent(ours)) return { action: "unchanged", url: ours.html_url };
    if (ours) {
      const { data } = await github.rest.issues.updateComment({ ...repoParts(name.repo), comment_id: ours.id, body });
      return { action: "edited", url: data.html_url };
    }
    if (!mayPost) return { action: "skipped" };
    const landed = comments.find(
      (found) => earlier?.has(found.id) === false && isBot(found.user?.login) && isCurrent(found),
    );
    earlier ??= new Set(comments.map(({ id }) => id));
    const posted = landed ?? (await github.rest.issues.createComment({ ...issue, body })).data;
    return { action: "posted", url: posted.html_url, author: posted.user?.login };
  }
  return pRetry(attempt, {
    retries: 2,
    // A 404 on an edit means that the comment was deleted a moment ago.
    shouldRetry: ({ error }) => statusOf(error) === 404 || (statusOf(error) ?? 0) >= 500 || retryAfterOf(error) > 0,
    onFailedAttempt: ({ error, retriesLeft }) => sleep(retriesLeft > 0 ? retryAfterOf(error) : 0),
  });
}

function appLogin(): string | undefined {
  const slug = process.env.FLAKEPROOF_GITHUB_APP?.trim().replace(/\[bot\]$/, "");
  return slug ? `${slug}[bot]` : undefined;
}

const logins = new WeakMap<GitHub, string | undefined>();

async function ownLogin(github: GitHub): Promise<string | undefined> {
  if (!logins.has(github)) logins.set(github, await lookUpLogin(github));
  return logins.get(github);
}

/** `undefined` for an App's token without its key, since GitHub does not tell a token which App it is. */
async function lookUpLogin(github: GitHub): Promise<string | undefined> {
  if (hasAppKey()) return `${(await github.rest.apps.getAuthenticated()).data?.slug}[bot]`;
  try {
    return (await github.rest.users.getAuthenticated()).data.login;
  } catch (error) {
    if (statusOf(error) === 403 && !isRateLimit(error)) return undefined;
    throw error;
  }
}

const isBot = (login = "") => login.endsWith("[bot]");
