import { loadConfig } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { withLease } from "@/lib/db/lease";
import { isProblem } from "@/lib/base/problem";
import { nameOfPull, type PullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { connectGitHub, githubProblem, isBadSignIn, isRefusedInRepo } from "@/lib/github/client";
import { isSignedIn } from "@/lib/github/credentials";
import { Quota } from "@/lib/github/quota";
import { commentOnPull, pullsToCommentOn } from "./comment";
import { Commenter } from "./commenter";
import { findErrorNews } from "./error-news";
import { commentOnIssue } from "./issue-comments";
import { refreshEverything, refreshPull } from "./refresh";
import { Round } from "./round";
import { refreshVisibility } from "./visibility";

/** Returns warnings, since everything but commenting works without GitHub. */
async function tryToRefresh(work: (round: Round) => Promise<void>, quota = new Quota()): Promise<string[]> {
  const round = new Round(quota);
  await work(round).catch((error: unknown) =>
    round.warnings.push(`${githubProblem(error).message} What it has not told yet is asked again after the next sync.`),
  );
  return round.warnings;
}

/** Looks up one PR now and, if it is a merged change, which commits contain it. */
export const lookUpChange = (name: PullName, { withAncestry = true } = {}): Promise<string[]> =>
  tryToRefresh((round) => refreshPull(round, name, withAncestry));

/** Before publishing: asks which of the repos whose titles are stored are public. */
export const lookUpVisibility = (): Promise<string[]> =>
  tryToRefresh((round) => refreshVisibility(round, { doubtsPrivate: true }));

/** After a sync: looks up what reports need from GitHub, then brings comments up to date, and returns warnings.
 * `pulls` are looked up however lately they were. */
export async function followUp({ pulls = [] }: { pulls?: readonly PullName[] } = {}): Promise<string[]> {
  const quota = new Quota();
  const warnings = await tryToRefresh((round) => withLease("github", () => refreshEverything(round, pulls)), quota);
  if (loadConfig().comments.length > 0 && !isSignedIn()) return [...warnings, "Comments need GITHUB_TOKEN."];
  return [...warnings, ...(await writeComments(pulls, quota))];
}

async function writeComments(pulls: readonly PullName[], quota: Quota): Promise<string[]> {
  const commenter = new Commenter(connectGitHub({ patient: true, quota, spending: "comments" }));
  const { issues, fixes } = await findErrorNews(currentContext());
  const comments = [
    ...(await pullsToCommentOn(pulls, fixes)).map((name) => ({
      name,
      write: () => commentOnPull(commenter, name, { onlyNews: true }),
    })),
    ...issues.map((news) => ({ name: news.name, write: () => commentOnIssue(commenter, news) })),
  ];
  const warnings: string[] = [];
  const refusing = new Set<string>();
  const isElsewhere = (repo: string) => quota.onlyRepo !== undefined && !isSameRepo(quota.onlyRepo, repo);
  for (const { name, write } of comments) {
    if (refusing.has(name.repo.toLowerCase()) || isElsewhere(name.repo)) continue;
    try {
      await write();
    } catch (error) {
      // A webhook can name a PR before any of its runs is stored.
      if (isProblem(error, "not-found")) continue;
      const problem = githubProblem(error);
      const isRefused = isRefusedInRepo(error);
      if (isRefused) refusing.add(name.repo.toLowerCase());
      if (isRefused && isElsewhere(name.repo)) continue;
      const rest = isRefused ? `, so no other comment in ${name.repo} was tried` : "";
      warnings.push(`Could not comment on ${nameOfPull(name)}${rest}. ${problem.message}`);
      if (problem.code === "source-unavailable" || isBadSignIn(error)) break;
    }
  }
  const elsewhere = loadConfig().comments.filter(isElsewhere);
  if (elsewhere.length > 0)
    warnings.push(
      `Comments in ${elsewhere.join(" and ")} are off, since a workflow's own token can write only in ${quota.onlyRepo}. ` +
        "Put another token in the secret FLAKEPROOF_GITHUB_TOKEN.",
    );
  return [...warnings, ...commenter.warnings];
}
