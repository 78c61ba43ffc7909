import { aliasedMatcher, type Config } from "@/lib/config";
import { EVERY_JOB } from "@/lib/base/job-pattern";
import { isProblem } from "@/lib/base/problem";
import { KNOWN_DECKS } from "@/lib/domain/run/prow-path";
import type { Bytes } from "../parse/bytes";
import { jsonRows } from "../parse/json-rows";
import { parseKettleRow } from "../parse/kettle-row";
import { applyAliases } from "../derive/aliases";
import { RunWriter } from "../store/run-writer";
import { tidyDatabase } from "../derive/tidy";

const MAX_LISTED_ERRORS = 20;
/** What `bq query` returns unless told otherwise. */
const BQ_DEFAULT_ROWS = 100;

export interface ImportFile {
  name: string;
  open(): Bytes;
}

/** Streams Kettle's rows into the database. A bad row is reported, and costs no other. */
export async function importRows(files: readonly ImportFile[], config: Config, jobs: readonly string[] = [EVERY_JOB]) {
  const summary = {
    rows: 0,
    added: 0,
    updated: 0,
    unchanged: 0,
    skipped: 0,
    failed: 0,
    warnings: [] as string[],
    errors: [] as string[],
  };
  const fail = (why: string) => summary.failed++ < MAX_LISTED_ERRORS && summary.errors.push(why);
  const matches = aliasedMatcher(jobs, config);
  const deckOf = (bucket: string) =>
    config.sources.find(({ url, deck }) => deck && url.split("/")[2] === bucket)?.deck ?? KNOWN_DECKS.get(bucket);
  const writer = new RunWriter(config, ({ job, buildId }, result) => {
    if (result instanceof Error) fail(`${job} build ${buildId} was not stored. ${result.message}`);
    else summary[result]++;
  });

  await applyAliases(config);
  for (const { name, open } of files) {
    const rowsBefore = summary.rows;
    try {
      for await (const row of jsonRows(open())) {
        summary.rows++;
        try {
          if ("problem" in row) {
            fail(`${name}, ${row.where} ${row.problem}.`);
            continue;
          }
          const record = parseKettleRow(row.value, deckOf);
          if (matches(record.job)) await writer.add(record);
          else summary.skipped++;
        } catch (error) {
          if (!isProblem(error, "bad-input")) throw error;
          fail(`${name}, ${row.where} ${error.message}. It was left out.`);
        }
      }
    } catch (error) {
      if (!isProblem(error, "broken-file")) throw error;
      fail(`${name} ${error.message}.`);
      continue;
    } finally {
      await writer.flush();
    }
    const rows = summary.rows - rowsBefore;
    if (rows === 0) summary.warnings.push(`${name} has no rows. Check the jobs and dates in the query.`);
    if (rows === BQ_DEFAULT_ROWS)
      summary.warnings.push(`${name} has exactly ${rows} rows, which is where bq stops unless --max_rows is raised.`);
  }
  summary.warnings.push(...(await tidyDatabase(config)));
  return { complete: summary.failed === 0, ...summary };
}
