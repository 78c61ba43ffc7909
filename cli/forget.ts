import { mkdirSync } from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { backUpToFile } from "@/ingest/backup/backup-file";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { forgetRuns } from "@/ingest/store/forget-runs";
import { plural } from "@/lib/base/format";
import { messageOf, Problem } from "@/lib/base/problem";
import { toIso } from "@/lib/base/time";
import { databaseLocation } from "@/lib/db/location";
import { PRISMA } from "./backup";
import { examples } from "./options";
import { openDatabase, setUp } from "./setup";
import { print, printJson, tell } from "./terminal";

interface ForgetFlags {
  dryRun?: boolean;
  backup?: string | false;
  json?: boolean;
}

export function addForget(program: Command): void {
  program
    .command("forget")
    .description("delete stored runs, or whole jobs; the server may keep running")
    .argument("<job>", "a name or a glob")
    .argument("[build]", "a build ID or a glob; default: every run, and the job itself")
    .option("--dry-run", "list what would be deleted, and delete nothing")
    .option("--backup <file>", "where to back up before a whole job or several runs go; default: beside the database")
    .option("--no-backup", "write no backup")
    .option("--json", "print the list as JSON")
    .addHelpText("after", examples("forget e2e 42", "forget '*-cluster-api-provider-azure-*' --dry-run"))
    .action(async (job: string, build: string | undefined, flags: ForgetFlags) => {
      const { dryRun = false, json } = flags;
      const config = await (dryRun ? openDatabase() : setUp());
      let backup = null as string | null;
      const jobs = await forgetRuns({ job, build, dryRun }, config, async () => {
        if (flags.backup !== false) backup = await backUp(flags.backup);
      });
      if (!dryRun) await tidyDatabase(config);
      const runs = jobs.reduce((sum, { runs }) => sum + runs, 0);
      if (json) {
        printJson({ dryRun, runs, jobs, backup });
      } else {
        for (const { job, runs, isWhole } of jobs)
          print(`${job}: ${plural(runs, "run")}${isWhole ? ", and the job" : ""}`);
        const total = `${plural(runs, "run")} of ${plural(jobs.length, "job")}`;
        print(dryRun ? `Would forget ${total}. Nothing was deleted.` : `Forgot ${total}.`);
        if (backup) print(`The database as it was is in ${backup}, for "flakeproof restore --force".`);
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

async function backUp(named: string | undefined): Promise<string> {
  const location = databaseLocation();
  const folder = location.dialect === "sqlite" ? path.dirname(location.file) : ".flakeproof";
  const file = named ?? path.resolve(folder, `before-forget-${toIso(Date.now()).replace(/[-:.]/g, "")}.gz`);
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    await backUpToFile(PRISMA, file);
    return file;
  } catch (cause) {
    const advice = "Give --backup FILE for another place, or --no-backup.";
    throw new Problem("conflict", `Nothing was forgotten, since the backup failed. ${advice}\n${messageOf(cause)}`, {
      cause,
    });
  }
}
