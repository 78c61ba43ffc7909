import { createReadStream } from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { formatTime, plural } from "@/lib/base/format";
import { Problem } from "@/lib/base/problem";
import { totalOf, writeBackup, type BackupSummary } from "@/ingest/backup/backup";
import { backUpToFile } from "@/ingest/backup/backup-file";
import { restoreBackup } from "@/ingest/backup/restore";
import { requireFile } from "./files";
import { examples } from "./options";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { print, printJson, tell } from "./terminal";

interface BackupFlags {
  force?: boolean;
  json?: boolean;
}

export const PRISMA = path.join(PACKAGE_ROOT, "prisma");

export const contentsOf = ({ rows }: BackupSummary) =>
  `${plural(rows.Run ?? 0, "run")} of ${plural(rows.Job ?? 0, "job")} (${plural(totalOf(rows), "row")})`;

/** Neither command reads the config, so a mistake in it cannot stand between anyone and their data. */
export function addBackup(program: Command): void {
  program
    .command("backup")
    .description("write the whole database to one compressed file; the server may keep running")
    .argument("<file>", "where to write it; - is standard output")
    .option("--force", "replace the file if there is one")
    .option("--json", "print the summary as JSON")
    .addHelpText("after", examples("backup flakeproof-backup.gz"))
    .action(async (file: string, { force, json }: BackupFlags) => {
      if (file === "-") {
        if (json || process.stdout.isTTY)
          throw new Problem(
            "bad-input",
            "With -, the backup takes standard output. Redirect it, and leave out --json.",
          );
        return tell(`Backed up ${contentsOf(await writeBackup(PRISMA, process.stdout))}.`);
      }
      const interrupt = new AbortController();
      for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => interrupt.abort());
      const summary = await backUpToFile(PRISMA, file, { force, signal: interrupt.signal });
      if (json) printJson(summary);
      else print(`Backed up ${contentsOf(summary)} to ${file}.`);
    });

  program
    .command("restore")
    .description("fill the database from a backup of SQLite or PostgreSQL; stop the server first")
    .argument("<file>", "the backup; - is standard input")
    .option("--force", "replace all that the database holds")
    .option("--json", "print the summary as JSON")
    .addHelpText("after", examples("restore flakeproof-backup.gz"))
    .action(async (file: string, { force, json }: BackupFlags) => {
      if (file !== "-") requireFile(file);
      const source =
        file === "-" ? { name: "Standard input", input: process.stdin } : { name: file, input: createReadStream(file) };
      const summary = await restoreBackup(PRISMA, source, { force });
      if (json) printJson(summary);
      else print(`Restored ${contentsOf(summary)}, as they were on ${formatTime(summary.createdAt)}.`);
      if (summary.damagedFile) tell(`The database file was damaged. It is kept as ${summary.damagedFile}.`);
      if (force) tell("Restart any server that uses this database: it remembers some of what was there before.");
    });
}
