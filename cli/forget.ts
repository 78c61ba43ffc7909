import type { Command } from "commander";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { forgetRuns } from "@/ingest/store/forget-runs";
import { plural } from "@/lib/base/format";
import { examples } from "./options";
import { openDatabase, setUp } from "./setup";
import { print, printJson, tell } from "./terminal";

export function addForget(program: Command): void {
  program
    .command("forget")
    .description("delete stored runs, or whole jobs; the server may keep running")
    .argument("<job>", "a name or a glob")
    .argument("[build]", "a build ID or a glob; default: every run, and the job itself")
    .option("--dry-run", "list what would be deleted, and delete nothing")
    .option("--json", "print the list as JSON")
    .addHelpText("after", examples("forget e2e 42", "forget '*-cluster-api-provider-azure-*' --dry-run"))
    .action(async (job: string, build: string | undefined, flags: { dryRun?: boolean; json?: boolean }) => {
      const { dryRun = false, json } = flags;
      const config = await (dryRun ? openDatabase() : setUp());
      const jobs = await forgetRuns({ job, build, dryRun }, config);
      if (!dryRun) await tidyDatabase(config);
      const runs = jobs.reduce((sum, { runs }) => sum + runs, 0);
      if (json) {
        printJson({ dryRun, runs, jobs });
      } else {
        for (const { job, runs, isWhole } of jobs)
          print(`${job}: ${plural(runs, "run")}${isWhole ? ", and the job" : ""}`);
        const total = `${plural(runs, "run")} of ${plural(jobs.length, "job")}`;
        print(dryRun ? `Would forget ${total}. Nothing was deleted.` : `Forgot ${total}.`);
      }
      const followed = jobs.filter(({ comesBack }) => comesBack);
      if (followed.length === 0) return;
      const which = followed.length === 1 ? followed[0]!.job : `${followed.length} of these jobs`;
      tell(
        `The config follows ${which}, so the next sync reads again the runs that the source still has. ` +
          'To keep them out, narrow the source\'s "jobs" or "since".',
      );
    });
}
