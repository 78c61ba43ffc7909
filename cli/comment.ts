import type { Command } from "commander";
import { currentContext } from "@/lib/config/context";
import { Problem } from "@/lib/base/problem";
import { couldBeOnGitHub, nameOfPull, parsePullName, type PullName } from "@/lib/domain/run/pull";
import { reportPull } from "@/lib/reports/pull/pull";
import { hasSomethingToSay, pullAsMarkdown } from "@/lib/render/markdown/pull-comment";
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
    .addHelpText("after", examples("comment kubernetes-sigs/cluster-api-provider-azure#6329 --dry-run"))
    .action(async (typed: string, { dryRun }: { dryRun?: boolean }) => {
      const name = parsePullName(typed);
      if (!name) throw new Problem("bad-input", `"${typed}" is not a PR. Write org/repo#N, or give its link.`);
      if (!dryRun && !couldBeOnGitHub(name)) throw new Problem("bad-input", `${name.repo} is not a repo on GitHub.`);
      const { publicUrl } = await setUp();
      const { isSignedIn } = await import("@/lib/github/credentials");
      if (!dryRun && !isSignedIn())
        throw new Problem("bad-config", "Set GITHUB_TOKEN to comment, or add --dry-run to see the comment.");
      const { lookUpChange } = await import("@/ingest/github/follow-up");
      if (isSignedIn()) tellTroubles({ warnings: await lookUpChange(name) });
      if (!dryRun) return print(await write(name));

      const report = await reportPull(currentContext(), name);
      print(pullAsMarkdown(currentContext(), report, publicUrl));
      if (!hasSomethingToSay(report)) tell("There is nothing to say, so this would only update an earlier comment.");
    });
}

async function write(name: PullName): Promise<string> {
  const { connectGitHub, githubProblem } = await import("@/lib/github/client");
  const { commentOnPull } = await import("@/ingest/github/comment");
  const { action, url } = await commentOnPull(connectGitHub({ patient: true }), name).catch((error: unknown) =>
    Promise.reject(githubProblem(error)),
  );
  return `${DONE[action]} on ${nameOfPull(name)}${url ? `: ${url}` : "."}`;
}
