import { text as readAll } from "node:stream/consumers";
import { shortHash } from "@/lib/base/hash";
import { KIB } from "@/lib/base/limits";
import { isProblem } from "@/lib/base/problem";
import { timeOfBuildId } from "@/lib/domain/run/build-id";
import { parseProwPath } from "@/lib/domain/run/prow-path";
import { LOST_AFTER, orderingTime, type Result } from "@/lib/domain/run/run";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { oneLine, webUrl } from "@/lib/base/text";
import { HOUR, isFarFuture } from "@/lib/base/time";
import { readBuildLog, skimBuildLog } from "../../parse/build-log";
import { textOf } from "../../parse/bytes";
import { dropFutureTimes } from "../../parse/future-times";
import { howItFailed, testsSayWhy, withLogBehindWrapper } from "../../parse/how-it-failed";
import { readReports, type FirstReader, type ReadableFile } from "../../parse/junit";
import { summariseReports } from "../../parse/merge-tests";
import { PROW_FILES, readProwJson, type ProwFileName, type ProwFiles } from "../../parse/prow-json";
import { describeProwRun } from "../../parse/prow-run";
import { aliasTarget, isBuildLogPath, isJUnitPath, type Bucket, type BucketObject, type FoundRun } from "../bucket";
import { linkToRun } from "./run-link";

/** Artifacts, the log and the final prowjob.json can all arrive after finished.json. */
const LATE_FILES = 2 * HOUR;
const MAX_ALIAS_BYTES = 64 * KIB;

export interface ListedRun extends FoundRun {
  path: string;
  files: (ReadableFile & { updatedAt: number | null })[];
  fingerprint: string;
  listedAt: number;
}

export interface ReadOptions {
  deck?: string;
  /** The repo under test, as the source names it. */
  repo?: string;
  since?: number;
  synthetic?: boolean;
}

export function isSettled(
  run: { result: Result | null; at: number; finishedAt: number | null },
  listedAt: number,
): boolean {
  return run.result !== null && listedAt >= (run.finishedAt ?? run.at + LOST_AFTER) + LATE_FILES;
}

/** Finds which of a run's files exist, so that none is asked for in vain. */
export async function listRun(found: FoundRun): Promise<ListedRun> {
  const { bucket, location } = found;
  const listedAt = Date.now();
  const path = typeof location === "string" ? location : await followAlias(bucket, location);
  // An alias that is empty or names something else must not send us through a whole bucket.
  const isRunFolder = bucket.name === null || path.endsWith(`/${found.buildId}`);
  const objects = (isRunFolder ? await bucket.listRunFiles(path) : [])
    .map((object) => ({ object, path: object.name.slice(path.length + 1) }))
    .filter((file) => Object.hasOwn(PROW_FILES, file.path) || isBuildLogPath(file.path) || isJUnitPath(file.path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return {
    ...found,
    path,
    listedAt,
    fingerprint: shortHash(objects.map(({ object }) => [object.name, object.size, object.version])),
    files: objects.map(({ object, path }) => ({
      path,
      size: object.size,
      updatedAt: object.updatedAt,
      read: (consume) => bucket.read(object, consume),
      readEnd: (length) => bucket.readEnd?.(object, length),
      readInto: (memory) => bucket.readInto?.(object, memory),
    })),
  };
}

async function followAlias(bucket: Bucket, alias: BucketObject): Promise<string> {
  try {
    return aliasTarget(await bucket.read(alias, (bytes) => readAll(textOf(bytes, MAX_ALIAS_BYTES))));
  } catch (error) {
    if (isProblem(error, "broken-file", "over-limit")) return "";
    throw error;
  }
}

/** Reads a run whole, or gives `null` if it is older than `since`. A failed fetch throws, so nothing partial is kept. */
export async function readRun(
  run: ListedRun,
  { deck, repo, since, synthetic = false }: ReadOptions,
  reader?: FirstReader,
): Promise<RunRecord | null> {
  const { bucket, buildId, path, files } = run;
  const prow: ProwFiles = {};
  const warnings: string[] = [];
  async function load(...names: ProwFileName[]) {
    const present = names
      .filter((name) => !Object.hasOwn(prow, name))
      .flatMap((name) => files.filter((file) => file.path === name).map((file) => ({ name, file })));
    const loaded = await Promise.all(present.map(({ name, file }) => readProwJson(name, file)));
    loaded.forEach(({ content, warning }, index) => {
      Object.assign(prow, { [present[index]!.name]: content });
      if (warning) warnings.push(warning);
    });
  }

  const job = oneLine(run.job);
  const place = parseProwPath(path);
  await load("started.json", "finished.json", "prowjob.json");
  warnings.push(...dropFutureTimes(prow, run.listedAt));
  let facts = describeProwRun(job, place, prow, repo);
  // An ID of another kind can have 19 digits too, and then seems to hold a time.
  const datedId = isFarFuture(timeOfBuildId(buildId) ?? 0, run.listedAt) ? "" : buildId;
  const at =
    orderingTime({ buildId: datedId, ...facts }) ??
    files.reduce((first, file) => Math.min(first, file.updatedAt ?? first), run.listedAt);
  if (since !== undefined && at < since) return null;

  // Only the clone records have the commit of a repo that was not cloned first.
  if (facts.type === "periodic" && facts.repo && !facts.commit) {
    await load("clone-records.json");
    facts = describeProwRun(job, place, prow, repo);
  }

  const junitFiles = files.filter((file) => isJUnitPath(file.path));
  const junit = summariseReports(await readReports(junitFiles, 0, reader), facts.result);
  let log;
  if (facts.result === "failed") {
    const logFile =
      files.find((file) => file.path === "build-log.txt") ?? files.find((file) => isBuildLogPath(file.path));
    const isExplained = testsSayWhy(junit.tests);
    const isTimed = facts.timeoutSeconds !== null && facts.startedAt !== null && facts.finishedAt !== null;
    [log] = await Promise.all([
      logFile && (isExplained && isTimed ? skimBuildLog : readBuildLog)(logFile),
      isExplained || load("clone-records.json", "podinfo.json"),
    ]);
    junit.tests = withLogBehindWrapper(junit.tests, log);
    facts = describeProwRun(job, place, prow, repo);
  }
  return {
    job,
    buildId,
    origin: "bucket",
    at,
    ...facts,
    ...junit,
    ...howItFailed({ ...facts, ...junit }, prow, log),
    warnings: [...warnings, ...(log?.warning ? [oneLine(log.warning)] : []), ...junit.warnings],
    labels: {},
    synthetic,
    url: linkToRun(bucket, path, deck, webUrl(prow["prowjob.json"]?.status?.url)),
    stored: {
      bucket: bucket.url,
      path,
      fingerprint: run.fingerprint,
      fileCount: files.length,
      settled: isSettled({ ...facts, at }, run.listedAt),
    },
  };
}
