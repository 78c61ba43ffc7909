import { currentContext } from "@/lib/config/context";
import { loadConfig, type Change } from "@/lib/config";
import { withLease } from "@/lib/db/lease";
import { isProblem } from "@/lib/base/problem";
import { keyOfPull, nameOfPull, type PullName } from "@/lib/domain/run/pull";
import { connectGitHub, githubProblem, isBadSignIn } from "@/lib/github/client";
import { isSignedIn } from "@/lib/github/credentials";
import { pullOfChange, watchedConfig } from "@/lib/reports/change/watched";
import { commentOnPull, pullsToCommentOn } from "./comment";
import { Refresh } from "./refresh";

/** Returns warnings, since everything but commenting works without GitHub. */
async function tryToRefresh(work: (refresh: Refresh) => Promise<void>): Promise<string[]> {
  const refresh = new Refresh(connectGitHub({ patient: false }));
  await work(refresh).catch((error: unknown) =>
    refresh.warnings.push(
      `${githubProblem(error).message} What it has not told yet is asked again after the next sync.`,
    ),
  );
  return refresh.warnings;
}

/** Looks up one PR now and, if it is a merged change, which commits contain it. */
export function lookUpChange(name: PullName, { withAncestry = true } = {}): Promise<string[]> {
  const isIt = (change: Change) => change.pull === name.pull && keyOfPull(pullOfChange(change)!) === keyOfPull(name);
  return tryToRefresh(async (refresh) => {
    await refresh.pulls([name]);
    if (!withAncestry) return;
    for (const change of (await watchedConfig(currentContext())).changes.filter(isIt)) await refresh.ancestry(change);
  });
}

/** After a sync: looks up what reports need from GitHub, then brings comments up to date, and returns warnings.
 * `pulls` are looked up however lately they were. */
export async function followUp({ pulls = [] }: { pulls?: readonly PullName[] } = {}): Promise<string[]> {
  const warnings = await tryToRefresh((refresh) => withLease("github", () => refresh.everything(pulls)));
  if (loadConfig().comments.length > 0 && !isSignedIn()) return [...warnings, "Comments need GITHUB_TOKEN."];

  const github = connectGitHub({ patient: true });
  for (const name of await pullsToCommentOn(pulls)) {
    try {
      await commentOnPull(github, name, { onlyNews: true });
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
