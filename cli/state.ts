import { InvalidArgumentError, Option, type Command } from "commander";
import { formatTime } from "@/lib/base/format";
import { Problem } from "@/lib/base/problem";
import { loadConfig } from "@/lib/config";
import { isSignedIn } from "@/lib/github/credentials";
import { DatabaseRelease, RELEASE_NAME } from "@/ingest/state/release";
import { restoreState, saveState } from "@/ingest/state/state";
import { contentsOf, PRISMA } from "./backup";
import { checkUrl } from "./init";
import { examples } from "./options";
import { print, tellTroubles } from "./terminal";

interface StateFlags {
  repo: string;
  force?: boolean;
  afresh?: boolean;
  url?: string;
}

export const repoOption = () =>
  new Option("--repo <org/repo>", "the repository that the workflow runs in")
    .env("GITHUB_REPOSITORY")
    .makeOptionMandatory()
    .argParser((value) => {
      if (!/^\w[\w.-]*\/(?!\.+$)[\w.-]+$/.test(value)) throw new InvalidArgumentError("Write it as org/repo.");
      return value;
    });

function releaseIn(repo: string): DatabaseRelease {
  if (isSignedIn()) return new DatabaseRelease(repo);
  throw new Problem("bad-config", `Set GITHUB_TOKEN to a token that can push to ${repo}: no other sees its drafts.`);
}

export function addState(program: Command): void {
  const state = program
    .command("state")
    .description(`keep the database between workflow runs, in the draft GitHub release ${RELEASE_NAME}`);

  state
    .command("restore")
    .description("fill the database from the newest saved copy, or start an empty one if none was ever saved")
    .addOption(repoOption())
    .option("--force", "replace all that the database holds")
    .option(
      "--url <url>",
      "the published site, which shows that there was data; default: the config's publicUrl",
      checkUrl,
    )
    .option("--afresh", "if no copy is left, start an empty database although there was data")
    .addHelpText("after", examples("state restore --repo my-org/ci-dashboard"))
    .action(async ({ repo, force, afresh, url }: StateFlags) => {
      const siteUrl = () => url ?? loadConfig().publicUrl;
      const restored = await restoreState(PRISMA, releaseIn(repo), { force, afresh, siteUrl });
      if (!restored) return print(`${repo} has no saved database, so this is a first run.`);
      print(
        `Restored ${contentsOf(restored)} from ${restored.copy}, as they were on ${formatTime(restored.createdAt)}.`,
      );
    });

  state
    .command("save")
    .description("add a copy of the database to the release, then delete old copies")
    .addOption(repoOption())
    .option("--force", "save a database that was not restored from the newest copy, or has lost most of its runs")
    .addHelpText("after", examples("state save --repo my-org/ci-dashboard"))
    .action(async ({ repo, force }: StateFlags) => {
      const saved = await saveState(PRISMA, releaseIn(repo), { force });
      tellTroubles(saved);
      print(`Saved ${contentsOf(saved)} as ${saved.copy} in ${repo}.`);
    });
}
