import { InvalidArgumentError, Option, type Command } from "commander";
import { deploySite, STAMP_FILE, type Deployment } from "@/ingest/state/deploy";
import { repoOption } from "./state";
import { print, tellTroubles } from "./terminal";

export function addDeploy(program: Command): void {
  program
    .command("deploy")
    .description('in the workflow of "init --pages": put the site on GitHub Pages, and check that it is live')
    .addOption(repoOption())
    .addOption(
      new Option("--artifact <id>", "the artifact that holds the site").makeOptionMandatory().argParser((value) => {
        if (!/^\d{1,15}$/.test(value)) throw new InvalidArgumentError("Give the artifact's number.");
        return Number(value);
      }),
    )
    .requiredOption("--stamp <text>", `what the site's ${STAMP_FILE} holds, and no earlier site's did`)
    .action(async (deployment: Deployment) => {
      const deployed = await deploySite(deployment);
      tellTroubles(deployed);
      print(`The new site is at ${deployed.url}`);
    });
}
