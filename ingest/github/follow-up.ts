import { loadConfig } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { withLease } from "@/lib/db/lease";
import { isProblem } from "@/lib/base/problem";
import { nameOfPull, type PullName } from "@/lib/domain/run/pull";
import { connectGitHub, githubProblem, isBadSignIn } from "@/lib/github/client";
import { isSignedIn } from "@/lib/github/credentials";
import { commentOnPull, pullsToCommentOn } from "./comment";
import { findErrorNews } from "./error-news";
import { commentOnIssue } from "./issue-comments";
import { refreshEverything, refreshPull } from "./refresh";
import { Round } from "./round";

/** Returns warnings, since everything but commenting works without GitHub. */
async function tryToRefresh(work: (round: Round) => Promise<void>): Promise<string[]> {
  const round = new Round(connectGitHub({ patient: false }));
  await work(round).catch((error: unknown) =>
    round.warnings.push(`${githubProblem(error).message} What it has not told yet is asked again after the next sync.`),
  );
  return round.warnings;
}

/** Looks up one PR now and, if it is a merged change, which commits contain it. */
export const lookUpChange = (name: PullName, { withAncestry = true } = {}): Promise<string[]> =>
  tryToRefresh((round) => refreshPull(round, name, withAncestry));

/** After a sync: looks up what reports need from GitHub, then brings comments up to date, and returns warnings.
 * `pulls` are looked up however lately they were. */
export async function followUp({ pulls = [] }: { pulls?: readonly PullName[] } = {}): Promise<string[]> {
  const warnings = await tryToRefresh((round) => withLease("github", () => refreshEverything(round, pulls)));
  if (loadConfig().comments.length > 0 && !isSignedIn()) return [...warnings, "Comments need GITHUB_TOKEN."];

  const github = connectGitHub({ patient: true });
  const { issues, fixes } = await findErrorNews(currentContext());
  const comments = [
    ...(await pullsToCommentOn(pulls, fixes)).map((name) => ({
      name,
      write: () => commentOnPull(github, name, { onlyNews: true }),
    })),
    ...issues.map((news) => ({ name: news.name, write: () => commentOnIssue(github, news) })),
  ];
  for (const { name, write } of comments) {
    try {
      await write();
    } catch (error) {
      // A webhook can name a PR before any of its runs is stored.
      if (isProblem(error, "not-found")) continue;
      const problem = githubProblem(error);
      warnings.push(`Could not comment on ${nameOfPull(name)}. ${problem.message}`);
      if (problem.code === "source-unavailable" || isBadSignIn(error)) break;
    }
  }
  return warnings;
}
