import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { z } from "zod";
import { currentContext } from "@/lib/config/context";
import { parseInput, rangeQuery } from "@/lib/contracts/common";
import { formatCount, plural } from "@/lib/base/format";
import { Problem } from "@/lib/base/problem";
import { getHistoryQuery } from "@/lib/reports/change/history-query";
import { importRows, type ImportFile } from "@/ingest/import/import-rows";
import { requireFile } from "./files";
import { examples, flagOf, jobsOption } from "./options";
import { openDatabase, setUp } from "./setup";
import { EXIT, print, printJson, tell, tellTroubles } from "./terminal";

interface ImportFlags {
  query?: boolean;
  from?: string;
  to?: string;
  jobs?: string[];
  json?: boolean;
}

export function addImport(program: Command): void {
  program
    .command("import")
    .description("add runs that have left the bucket, from Aster's job files or Kettle's BigQuery rows")
    .argument("[file...]", "JSON, gzipped or not; - is standard input")
    .option("--query", "print the bq command that exports the missing runs, and import nothing")
    .option("--from <date>", "with --query: the first day")
    .option("--to <date>", "with --query: the last day")
    .addOption(jobsOption())
    .option("--json", "print the summary as JSON")
    .addHelpText("after", examples("import data/jobs/*.json", "import --query", "import kettle-rows.json"))
    .action(async (names: string[], flags: ImportFlags) => {
      if (flags.query) {
        const range = parseInput(z.object(rangeQuery), flags, flagOf);
        await openDatabase();
        print(await getHistoryQuery(currentContext(), { ...range, jobs: flags.jobs }));
        return tell("Run that, then: flakeproof import kettle-rows.json");
      }
      if (flags.from || flags.to)
        throw new Problem("bad-input", "--from and --to go with --query. An import takes every row of its file.");
      if (names.length === 0 && process.stdin.isTTY)
        throw new Problem("bad-input", "Name a file to import. --query prints the command that exports one.");
      const files = (names.length > 0 ? names : ["-"]).map(asImportFile);
      const summary = await importRows(files, await setUp(), flags.jobs);
      const { rows, added, updated, unchanged, skipped, failed } = summary;
      const counts = Object.entries({
        added,
        updated,
        unchanged,
        "of other jobs": skipped,
        "not stored": failed,
      }).filter(([, count], index) => index < 3 || count > 0);
      tellTroubles(summary);
      if (flags.json) printJson(summary);
      else
        print(
          `Read ${plural(rows, "row")}: ${counts.map(([what, count]) => `${formatCount(count)} ${what}`).join(", ")}.`,
        );
      process.exitCode = summary.complete ? EXIT.done : EXIT.failed;
    });
}

function asImportFile(name: string): ImportFile {
  if (name === "-") return { name: "Standard input", open: () => process.stdin };
  requireFile(name);
  return { name, open: () => createReadStream(name) };
}
