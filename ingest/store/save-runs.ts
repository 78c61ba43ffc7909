import { setImmediate as letOthersRun } from "node:timers/promises";
import { currentName, type Config } from "@/lib/config";
import type { Database } from "@/lib/db/client";
import { findRecordedRules } from "@/lib/db/derived/state";
import { timeOfBuildId } from "@/lib/domain/run/build-id";
import { shortHash } from "@/lib/base/hash";
import { RULES_VERSION, type RunRecord } from "@/lib/domain/run/run-record";
import { isBucketUrl } from "../sources/bucket";
import { findFailuresOfRun, linkRereadErrors, type RunFailures } from "./error-links";
import { findExistingRuns, findRunIds, type ExistingRun } from "./existing-runs";
import { insertRows } from "./insert-rows";
import { refreshJobs } from "@/ingest/store/refresh-jobs";
import { ensureJob, ensureJobs, moveRun } from "./jobs";
import { RunMask } from "./mask-runs";
import { repoNamer } from "./repo-names";
import { saveDetails, type SavedRun } from "./run-details";
import { saveSettings } from "./run-settings";
import type { CaseCatalogue } from "./test-cases";

export type SaveResult = "added" | "updated" | "unchanged";

const TESTS_HASHED_AT_ONCE = 5000;
/** The rows of more would live long enough to wait for a full collection, and the heap would swell. */
const RUNS_AT_ONCE = 250;

interface Batch {
  config: Config;
  catalogue: CaseCatalogue;
  mask: RunMask;
  results: Map<RunRecord, SaveResult>;
  changedJobs: Set<number>;
  now: Date;
}

const dateOf = (time: number | null) => (time === null ? null : new Date(time));

/** Stores whole runs, less their secrets, inside the caller's transaction. No two of `records` may share a build ID and
 * a job. */
export async function saveRuns(
  db: Database,
  records: readonly RunRecord[],
  config: Config,
  catalogue: CaseCatalogue,
  mask = new RunMask(),
) {
  const batch: Batch = { config, catalogue, mask, results: new Map(), changedJobs: new Set(), now: new Date() };
  for (let start = 0; start < records.length; start += RUNS_AT_ONCE) {
    // The SQLite driver frees its statements only when the event loop turns.
    if (start > 0) await letOthersRun();
    await saveSome(db, records.slice(start, start + RUNS_AT_ONCE), batch);
  }
  await refreshJobs(db, batch.changedJobs);
  return batch.results;
}

async function saveSome(db: Database, records: readonly RunRecord[], batch: Batch): Promise<void> {
  const { config, catalogue, mask, results, changedJobs, now } = batch;
  const saved: SavedRun[] = [];
  const fresh = [];
  const formerFailures = new Map<number, RunFailures>();

  const jobIds = await ensureJobs(
    db,
    records.map(({ job }) => currentName(job, config)),
  );
  const places = records.map(({ job, buildId }) => ({ jobId: jobIds.get(currentName(job, config))!, buildId }));
  const stored = await findExistingRuns(db, places);
  const repoOf = await repoNamer(db);
  for (const [index, given] of records.entries()) {
    const repo = repoOf(given);
    const record = await mask.ofRun(repo === given.repo ? given : { ...given, repo });
    const { job, buildId } = record;
    const [filedAs, filedId] = [currentName(job, config), places[index]!.jobId];
    let jobId = filedId;
    let existing = stored[index];
    // A renamed job may count its builds from 1 again. The run under the former name then keeps that name.
    if (existing && (existing.formerJob ?? filedAs) !== job && !isSameRun(existing, record)) {
      const ownId = await ensureJob(db, job === filedAs ? existing.formerJob! : job);
      if (job === filedAs) await moveRun(db, existing.id, ownId, null);
      else jobId = ownId;
      [existing] = await findExistingRuns(db, [{ jobId, buildId }]);
      changedJobs.add(ownId);
    }
    const formerJob = jobId === filedId && job !== filedAs ? job : null;
    // A run whose result is corrected keeps this time, or it would vanish from the frozen links that count it.
    const storedAt = existing?.result ? dateOf(existing.storedAt) : now;
    const row = toRow(record, jobId, formerJob, storedAt);
    const result = !existing
      ? "added"
      : existing.digest !== row.digest && outranks(record, existing)
        ? "updated"
        : "unchanged";
    results.set(given, result);
    if (result !== "unchanged") changedJobs.add(jobId);
    if (!existing) {
      fresh.push({ row, record });
    } else if (result === "updated") {
      formerFailures.set(existing.id, await findFailuresOfRun(db, existing.id));
      await db.runDetail.deleteMany({ where: { runId: existing.id } });
      await db.runSettings.deleteMany({ where: { runId: existing.id } });
      await db.failure.deleteMany({ where: { runId: existing.id } });
      await db.run.update({ where: { id: existing.id }, data: row, select: { id: true } });
      saved.push({ runId: existing.id, jobId, record });
    } else if (record.stored && (record.stored.bucket === existing.bucket || existing.digest === row.digest)) {
      const data = whereLastSeen(row, existing);
      const { url } = await db.run.update({ where: { id: existing.id }, data, select: { url: true } });
      if (url !== existing.url) changedJobs.add(jobId);
    }
  }
  const rows = fresh.map(({ row }) => row);
  await insertRows(db, "Run", rows);
  for (const [index, runId] of (await findRunIds(db, rows)).entries())
    saved.push({ runId, jobId: rows[index]!.jobId, record: fresh[index]!.record });
  // By the recorded names, whatever this process's config says, so that only ingest/derive ever changes them.
  await saveDetails(db, saved, catalogue, ((await findRecordedRules(db)) ?? config).errors);
  await saveSettings(db, saved);
  for (const [runId, former] of formerFailures) if (former.length > 0) await linkRereadErrors(db, runId, former);
}

/** An unchanged run follows a renamed bucket, but not a local copy, which would cost it its link. */
function whereLastSeen(row: ReturnType<typeof toRow>, existing: ExistingRun) {
  const { bucket, path, url, fingerprint, settled, rulesVersion } = row;
  const state = { settled, rulesVersion, fileCount: Math.max(row.fileCount, existing.fileCount) };
  const isCopy = bucket !== existing.bucket && isBucketUrl(existing.bucket) && !isBucketUrl(bucket);
  return isCopy ? state : { ...state, bucket, path, fingerprint, url: url ?? undefined };
}

const isSameRun = (existing: ExistingRun, record: RunRecord) =>
  record.origin !== "upload" && (timeOfBuildId(record.buildId) !== null || existing.at === record.at);

/** Whether a second reading of a run should replace the first. */
function outranks(record: RunRecord, existing: ExistingRun): boolean {
  if ((record.result === null) !== (existing.result === null)) return record.result !== null;
  if (record.origin !== existing.origin) return record.stored !== undefined;
  if (record.origin === "import") {
    // Aster drops the cases of its older runs, and Kettle writes a run again when its files change.
    const hasTests = record.tests.length > 0;
    if (hasTests !== existing.hasDetail) return hasTests;
    return (record.finishedAt ?? 0) >= (existing.finishedAt ?? 0);
  }
  // Files leave a bucket one by one as they expire, and the database may be the only whole copy.
  return (record.stored?.fileCount ?? 0) >= existing.fileCount;
}

function toRow(record: RunRecord, jobId: number, formerJob: string | null, storedAt: Date | null) {
  const { job, tests, reports, warnings, failureText, otherFailures, settings, stored, ...facts } = record;
  const { batch, at, startedAt, finishedAt, ...columns } = facts;
  return {
    jobId,
    formerJob,
    storedAt,
    at: new Date(at),
    startedAt: dateOf(startedAt),
    finishedAt: dateOf(finishedAt),
    batch: batch.join(",") || null,
    bucket: stored?.bucket ?? null,
    path: stored?.path ?? null,
    fingerprint: stored?.fingerprint ?? null,
    fileCount: stored?.fileCount ?? 0,
    settled: stored?.settled ?? true,
    rulesVersion: RULES_VERSION,
    digest: digestOf(record),
    // V8 is many times slower over an object that starts with a spread and then grows.
    ...columns,
  };
}

/** Tests are hashed in parts, since as one JSON text they could take several times the memory of the run itself. */
function digestOf(record: RunRecord): string {
  const tests: string[] = [];
  for (let start = 0; start < record.tests.length; start += TESTS_HASHED_AT_ONCE)
    tests.push(shortHash(record.tests.slice(start, start + TESTS_HASHED_AT_ONCE)));
  return shortHash(
    Object.assign({}, record, { tests, job: null, stored: null, url: record.stored ? null : record.url }),
  );
}
