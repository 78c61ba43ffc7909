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
  /** The login that our last comment was filed under. */
  lastAuthor: string | undefined;
}

export interface Written {
  action: "posted" | "edited" | "unchanged" | "skipped";
  url?: string;
  author?: string;
}

/** Keeps one comment of ours on a PR. Each try lists the comments anew, since a post that timed out may have landed. */
export async function writeStickyComment(github: GitHub, name: PullName, comment: StickyComment): Promise<Written> {
  async function attempt() {
    const login =
      (await ownLogin(github)) ?? appLogin() ?? (isBot(comment.lastAuthor) ? comment.lastAuthor : undefined);
    return writeOnce(github, name, comment, login);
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

/** `undefined` for an App's token without its key, since GitHub does not tell a token which App it is. */
async function ownLogin(github: GitHub): Promise<string | undefined> {
  if (hasAppKey()) return `${(await github.rest.apps.getAuthenticated()).data?.slug}[bot]`;
  try {
    return (await github.rest.users.getAuthenticated()).data.login;
  } catch (error) {
    if (statusOf(error) === 403 && !isRateLimit(error)) return undefined;
    throw error;
  }
}

async function writeOnce(
  github: GitHub,
  { repo, pull }: PullName,
  { body, marker, mayPost }: StickyComment,
  login: string | undefined,
): Promise<Written> {
  const issue = { ...repoParts(repo), issue_number: pull };
  const isUs = (author = "") => (login === undefined ? isBot(author) : author === login);
  const comments = await github.paginate(github.rest.issues.listComments, { ...issue, per_page: 100 });
  const ours = comments.find((found) => found.body?.startsWith(marker) && isUs(found.user?.login));
  if (!ours && !mayPost) return { action: "skipped" };
  // GitHub trims a body, and a browser's edit changes its line ends.
  if (ours?.body?.replaceAll("\r\n", "\n").trim() === body.trim())
    return { action: "unchanged", url: ours.html_url, author: ours.user?.login };
  const { data } = await (ours
    ? github.rest.issues.updateComment({ ...repoParts(repo), comment_id: ours.id, body })
    : github.rest.issues.createComment({ ...issue, body }));
  return { action: ours ? "edited" : "posted", url: data.html_url, author: data.user?.login };
}

const isBot = (login = "") => login.endsWith("[bot]");
