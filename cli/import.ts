import { createReadStream } from "node:fs";
import { InvalidArgumentError, type Command } from "commander";
import { z } from "zod";
import { currentContext } from "@/lib/config/context";
import { parseInput, rangeQuery } from "@/lib/contracts/common";
import { formatCount, plural } from "@/lib/base/format";
import { distinct } from "@/lib/base/collections";
import { jobMatcher } from "@/lib/base/job-pattern";
import { findStoredJobs } from "@/lib/db/forget";
import { Problem } from "@/lib/base/problem";
import { DEFAULT_MAX_TIB, KETTLE_COST, KETTLE_FILE, kettleWarning } from "@/lib/domain/run/kettle-query";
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
  withoutTests?: boolean;
  maxTib?: number;
  jobs?: string[];
  json?: boolean;
}

export function addImport(program: Command): void {
  program
    .command("import")
    .description("add runs that have left the bucket, from Aster's job files or Kettle's BigQuery rows")
    .argument("[file...]", "JSON, gzipped or not; - is standard input")
    .option("--query", "print the bq commands that price and export the missing runs, and import nothing")
    .option("--from <date>", "with --query: the first day")
    .option("--to <date>", "with --query: the last day")
    .option("--without-tests", "with --query: outcomes only, which costs far less")
    .option("--max-tib <size>", `with --query: the most that BigQuery may bill; default: ${DEFAULT_MAX_TIB}`, parseTib)
    .addOption(jobsOption())
    .option("--json", "print the summary as JSON")
    .addHelpText(
      "after",
      examples(
        "import data/jobs/*.json",
        "import --query",
        "import --query --without-tests",
        "import kettle-rows.json",
      ),
    )
    .action(async (names: string[], flags: ImportFlags) => {
      if (flags.query) {
        const range = parseInput(z.object(rangeQuery), flags, flagOf);
        const config = await openDatabase();
        const { jobs, withoutTests, maxTib } = flags;
        print(await getHistoryQuery(currentContext(), { ...range, jobs, withoutTests, maxTib }));
        // The commands warn of what their globs spell out. Only the stored names show what else a glob covers.
        const globs = jobs ?? config.sources.flatMap((source) => source.jobs ?? []);
        const covered = (await findStoredJobs()).map(({ name }) => name).filter(jobMatcher(globs));
        const warning = kettleWarning(distinct([...globs, ...covered]));
        if (warning) tellTroubles({ warnings: [warning] });
        return tell(adviceOnQuery(flags));
      }
      if (flags.from || flags.to)
        throw new Problem("bad-input", "--from and --to go with --query. An import takes every row of its file.");
      if (flags.withoutTests || flags.maxTib)
        throw new Problem("bad-input", "--without-tests and --max-tib go with --query.");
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

const MOST_TIB = 1000;

function parseTib(value: string): number {
  const size = /^\d*\.?\d+$/.test(value) ? Number(value) : 0;
  if (!(size > 0 && size <= MOST_TIB))
    throw new InvalidArgumentError(`Write a number of tebibytes above 0 and up to ${MOST_TIB}, such as 0.5 or 4.`);
  return size;
}

const adviceOnQuery = ({ withoutTests, maxTib = DEFAULT_MAX_TIB }: ImportFlags) =>
  [
    "",
    withoutTests
      ? "Without their tests, these runs count in pass rates, but not in a verdict on an error."
      : `${KETTLE_COST} --without-tests gives outcomes only, for far less.`,
    "Run the first part by itself: the dry run is free, and prints the bytes that the second would bill.",
    `The second is refused, at no charge, above ${maxTib} TiB. --max-tib changes that.`,
    `Then: flakeproof import ${KETTLE_FILE}`,
  ].join("\n");

function asImportFile(name: string): ImportFile {
  if (name === "-") return { name: "Standard input", open: () => process.stdin };
  requireFile(name);
  return { name, open: () => createReadStream(name) };
}
