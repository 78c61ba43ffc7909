import { aliasedMatcher, type Config } from "@/lib/config";
import { plural } from "@/lib/base/format";
import { EVERY_JOB } from "@/lib/base/job-pattern";
import { isProblem } from "@/lib/base/problem";
import { KNOWN_DECKS } from "@/lib/domain/run/prow-path";
import type { RunRecord } from "@/lib/domain/run/run-record";
import type { Bytes } from "../parse/bytes";
import { asAsterJob, parseAsterRun, runsOfAsterJob, type AsterJob } from "./aster-job";
import { jsonRows } from "./json-rows";
import { parseKettleRow } from "./kettle-row";
import { applyAliases } from "../derive/aliases";
import { IMPORT_BATCH, RunWriter } from "../store/run-writer";
import { tidyDatabase } from "../derive/tidy";

const MAX_LISTED_ERRORS = 20;
/** What `bq query` returns unless told otherwise. */
const BQ_DEFAULT_ROWS = 100;

export interface ImportFile {
  name: string;
  open(): Bytes;
}

/** Stores the runs in Kettle's rows and in Aster's job files. A bad run is reported, and costs no other. */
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
  const writer = new RunWriter(
    config,
    ({ job, buildId }, result) => {
      if (result instanceof Error) fail(`${job} build ${buildId} was not stored. ${result.message}`);
      else summary[result]++;
    },
    IMPORT_BATCH,
  );

  /** Returns whether the run had finished. */
  async function store(where: string, parse: () => RunRecord | null): Promise<boolean> {
    summary.rows++;
    try {
      const record = parse();
      if (!record) return false;
      if (matches(record.job)) await writer.add(record);
      else summary.skipped++;
    } catch (error) {
      if (!isProblem(error, "bad-input")) throw error;
      fail(`${where} ${error.message}. It was left out.`);
    }
    return true;
  }

  async function storeAsterJob(name: string, job: AsterJob): Promise<void> {
    const runs = runsOfAsterJob(job);
    let unfinished = 0;
    for (const { where, value, isRetained } of runs)
      if (!(await store(`${name}, ${where}`, () => parseAsterRun(job, value, deckOf, isRetained)))) unfinished++;
    if (runs.length === 0) summary.warnings.push(`${name} has no runs.`);
    if (unfinished > 0)
      summary.warnings.push(`${name}: left out ${plural(unfinished, "run")} that Aster had not seen finish.`);
  }

  async function storeFile({ name, open }: ImportFile): Promise<void> {
    let [kettleRows, asterJobs] = [0, 0];
    for await (const row of jsonRows(open())) {
      const job = "value" in row ? asAsterJob(row.value) : null;
      if (job) {
        asterJobs++;
        await storeAsterJob(name, job);
        continue;
      }
      kettleRows++;
      if ("value" in row) {
        await store(`${name}, ${row.where}`, () => parseKettleRow(row.value, deckOf));
      } else {
        summary.rows++;
        fail(`${name}, ${row.where} ${row.problem}.`);
      }
    }
    if (kettleRows + asterJobs === 0)
      summary.warnings.push(`${name} has no rows. Check the jobs and dates in the query.`);
    if (kettleRows === BQ_DEFAULT_ROWS)
      summary.warnings.push(
        `${name} has exactly ${kettleRows} rows, which is where bq stops unless --max_rows is raised.`,
      );
  }

  await applyAliases(config);
  for (const file of files) {
    try {
      await storeFile(file);
    } catch (error) {
      if (!isProblem(error, "broken-file")) throw error;
      fail(`${file.name} ${error.message}.`);
    } finally {
      await writer.flush();
    }
  }
  summary.warnings.push(...(await tidyDatabase(config)));
  return { complete: summary.failed === 0, ...summary };
}
