import type { Command } from "commander";
import type { Commenter } from "@/ingest/github/commenter";
import { Problem } from "@/lib/base/problem";
import { couldBeOnGitHub, nameOfPull, parsePullName, type PullName } from "@/lib/domain/run/pull";
import { examples } from "./options";
import { setUp } from "./setup";
import { print, tell, tellTroubles } from "./terminal";

const DONE = {
  posted: "Posted the comment",
  edited: "Updated the comment",
  unchanged: "The comment is up to date",
  skipped: "There is nothing to say, so no comment was posted",
};

export function addComment(program: Command): void {
  program
    .command("comment")
    .description("write or update flakeproof's one comment on a PR, from the stored runs")
    .argument("<pr>", "org/repo#N, or the PR's link")
    .option("--dry-run", "print the comment, and write nothing to GitHub")
    .option("--include-private", "with --dry-run, print also what is not known to be public")
    .addHelpText("after", examples("comment kubernetes-sigs/cluster-api-provider-azure#6329 --dry-run"))
    .action(async (typed: string, { dryRun, includePrivate }: { dryRun?: boolean; includePrivate?: boolean }) => {
      const name = parsePullName(typed);
      if (!name) throw new Problem("bad-input", `"${typed}" is not a PR. Write org/repo#N, or give its link.`);
      if (!dryRun && !couldBeOnGitHub(name)) throw new Problem("bad-input", `${name.repo} is not a repo on GitHub.`);
      if (includePrivate && !dryRun) throw new Problem("bad-input", "--include-private needs --dry-run.");
      await setUp();
      const { isSignedIn } = await import("@/lib/github/credentials");
      if (!dryRun && !isSignedIn())
        throw new Problem("bad-config", "Set GITHUB_TOKEN to comment, or add --dry-run to see the comment.");
      const { lookUpChange } = await import("@/ingest/github/follow-up");
      if (isSignedIn()) tellTroubles({ warnings: await lookUpChange(name) });
      const { connectGitHub, githubProblem } = await import("@/lib/github/client");
      const { Commenter } = await import("@/ingest/github/commenter");
      const commenter = new Commenter(isSignedIn() ? connectGitHub({ patient: true }) : undefined);
      const work = dryRun ? show(commenter, name, includePrivate) : write(commenter, name);
      await work.catch((error: unknown) => Promise.reject(githubProblem(error)));
      tellTroubles(commenter);
    });
}

async function show(commenter: Commenter, name: PullName, isWhole = false): Promise<void> {
  const { draftPullComment } = await import("@/ingest/github/comment");
  const draft = await draftPullComment(commenter, name);
  const { body, mayPost } = isWhole ? draft.whole : await commenter.wordingFor(name.repo, draft);
  print(body());
  if (!mayPost) tell("There is nothing to say, so this would only update an earlier comment.");
}

async function write(commenter: Commenter, name: PullName): Promise<void> {
  const { commentOnPull } = await import("@/ingest/github/comment");
  const { action, url } = await commentOnPull(commenter, name);
  print(`${DONE[action]} on ${nameOfPull(name)}${url ? `: ${url}` : "."}`);
}
