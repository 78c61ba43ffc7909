import { hash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { currentContext } from "@/lib/config/context";
import { currentName, type Config } from "@/lib/config";
import type { Upload, UploadReceipt } from "@/lib/contracts/upload";
import { database, writeTransaction, type Database } from "@/lib/db/client";
import { withRulesInForce } from "@/lib/db/derived/state";
import { findUploadedBuilds, findUploadParts } from "@/lib/db/uploads";
import { isFarFuture, toIso } from "@/lib/base/time";
import { labelsOf } from "@/lib/domain/run/labels";
import { KIB, LIMITS, mebibytes } from "@/lib/base/limits";
import { maskSecrets } from "@/lib/base/mask";
import { Problem } from "@/lib/base/problem";
import { LOST_AFTER, type Labels, type Run } from "@/lib/domain/run/run";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { getRun } from "@/lib/reports/job/runs";
import { readBuildLog } from "../parse/build-log";
import { excessOfReports, readReports, type ReadableFile, type Report } from "../parse/junit";
import { emptyReport } from "../parse/junit/report";
import { summariseReports } from "../parse/merge-tests";
import { jobInWorkflow } from "../store/job-names";
import { RunMask } from "../store/mask-runs";
import { saveRuns } from "../store/save-runs";
import { CaseCatalogue } from "../store/test-cases";
import { joinPulledRun } from "./join-pulled";
import { publicNames } from "./public-names";
import { addUpShards, endingOf, worstOf } from "./shards";
import { maskReport, packReport, sortParts, unpackReport } from "./stored-report";

export interface UploadedFile {
  name: string;
  content: Uint8Array;
  /** It is the job's log, and no JUnit file. */
  isLog?: boolean;
}

const CHUNK = 64 * KIB;

export const uploadTooLarge = () =>
  new Problem(
    "over-limit",
    `The upload is over the limit of ${mebibytes(LIMITS.uploadBytes)}. Nothing was stored. Gzip the files, or send them in several uploads.`,
  );

/** Stores a run from any CI system. Files already uploaded to the build are kept, and the same file counts once. */
export async function storeUpload(
  fields: Upload,
  attached: readonly UploadedFile[],
  given: Config,
): Promise<UploadReceipt> {
  const config = await withRulesInForce(await database(), given);
  const [sent, mask] = [maskSecrets(fields), new RunMask()];
  refuseFutureTimes(sent);
  const files = attached.filter(({ isLog }) => !isLog);
  const names = publicNames(files.map(({ name }) => name));
  const reports: Report[] = [];
  for (const report of await readReports(files.map(({ content }, index) => asReadable(names[index]!, content))))
    reports.push(await maskReport(report, mask));
  const parts = new Map(files.map((file, index) => [partHash(file), reports[index]!]));
  const warnings = summariseReports(reports).warnings;
  // The log of a shard that passed must not explain another's failure.
  for (const file of attached.filter(({ isLog }) => isLog && ["failed", "timedout"].includes(sent.result))) {
    const { tail, warning } = await readBuildLog(asReadable("The log", file.content));
    if (warning) warnings.push(warning);
    parts.set(partHash(file), await maskReport({ ...emptyReport("log"), log: tail }, mask));
  }
  const ending = endingOf(sent, parts);

  const { status, filedAs, buildId } = await writeTransaction(async (db) => {
    const pulled = await joinPulledRun(db, sent, parts, config, mask);
    if (pulled) return pulled;
    const upload = { ...sent, job: await jobInWorkflow(db, sent) };
    const { earlier, namesakes } = await findBuild(db, upload, config);
    if (namesakes.some(({ origin }) => origin !== "upload")) {
      throw new Problem(
        "conflict",
        `${upload.job} already has a build ${upload.build} from a source. Nothing was stored. Use another job name or build ID.`,
      );
    }
    const earlierResult = earlier?.failureKind === "timeout" ? "timedout" : (earlier?.result ?? null);
    if (earlier?.detail?.isDropped) {
      const isRepeat = [...parts.keys()].every((key) => earlier.uploads.some((part) => part.hash === key));
      const isKnown = earlier.uploads.some((part) => part.hash === ending[0]);
      if (isRepeat && (isKnown || worstOf([upload.result, earlierResult]) === earlierResult))
        return { status: "unchanged" as const, filedAs: earlier.job.name, buildId: sent.build };
      // Its earlier shards are gone, so storing this one would wipe out their failures.
      throw new Problem(
        "conflict",
        `Build ${upload.build} of ${upload.job} is older than retentionDays and has lost its tests, so nothing can be added to it. Send an old build's files in one upload.`,
      );
    }
    const stored = new Map(
      (earlier ? await findUploadParts(db, earlier.id) : []).map((part) => [part.hash, unpackReport(part.report)]),
    );
    const fresh = [...parts].filter(([key]) => !stored.has(key));
    // A build that was stored without endings counts as one upload.
    const lacksEnding = earlierResult !== null && sortParts(stored).endings.length === 0;
    const added = new Map([...fresh, ending, ...(lacksEnding ? [endingOf({ result: earlierResult }, stored)] : [])]);
    const all = new Map([...stored, ...added]);
    const excess = fresh.length > 0 && excessOfReports(sortParts(all).reports);
    if (excess)
      throw new Problem(
        "over-limit",
        `With the build's earlier files, this upload ${excess.message}. It was not stored.`,
      );
    const earlierLabels = Object.entries((earlier?.labels ?? {}) as Labels);
    const difference = earlier && differenceOf(upload, earlier, earlierLabels);
    if (difference) {
      warnings.push(
        `Build ${upload.build} was uploaded before with ${difference}, and the two were added up as shards. Give each variant its own build ID.`,
      );
    }

    const now = Date.now();
    const startedAt = pick(Math.min, upload.startedAt, earlier?.startedAt?.getTime());
    // A run that ended long ago is being filled in, so the time of the upload is not its finish.
    const endsNow = (!earlier || fresh.length > 0) && now - (startedAt ?? earlier?.at.getTime() ?? now) < LOST_AFTER;
    const finishedAt = pick(Math.max, upload.finishedAt ?? (endsNow ? now : undefined), earlier?.finishedAt?.getTime());
    const known = <Key extends "repo" | "branch" | "commit" | "head" | "url">(key: Key) =>
      earlier?.[key] ?? upload[key] ?? null;
    const pull = earlier?.pull ?? upload.pull ?? null;
    const record: RunRecord = {
      job: upload.job,
      buildId: upload.build,
      origin: "upload",
      type: upload.type ?? (pull === null ? (earlier?.type ?? "periodic") : "presubmit"),
      at: startedAt ?? earlier?.at.getTime() ?? finishedAt ?? now,
      ...{ startedAt, finishedAt, timeoutSeconds: null },
      ...addUpShards(all),
      repo: known("repo"),
      branch: known("branch"),
      commit: known("commit"),
      head: known("head"),
      url: known("url"),
      pull,
      batch: [],
      labels: labelsOf([...earlierLabels, ...Object.entries(upload.label)]),
      required: null,
      context: null,
      rerunCommand: null,
      description: null,
      synthetic: false,
    };
    // A later shard joins its run where that is filed now, whichever aliases this process knows.
    const aliases = earlier ? { [upload.job]: earlier.job.name } : config.aliases;
    const results = await saveRuns(db, [record], { ...config, aliases }, new CaseCatalogue(), mask);
    const { id: runId, job: filed } = earlier ?? (await findBuild(db, upload, config)).earlier!;
    await db.uploadPart.createMany({
      data: [...added].flatMap(([key, part]) =>
        stored.has(key) ? [] : { runId, hash: key, report: packReport(part) },
      ),
    });
    return { status: results.get(record)!, filedAs: filed.name, buildId: sent.build };
  });
  return { status, warnings, run: await getRun(currentContext(), filedAs, buildId) };
}

/** A renamed job may count its builds from 1 again, so a shard belongs to the run that was uploaded under its name. */
async function findBuild(db: Database, { job, build }: Upload, config: Config) {
  const namesakes = await findUploadedBuilds(db, build, job, currentName(job, config));
  return { namesakes, earlier: namesakes.find((run) => (run.formerJob ?? run.job.name) === job) };
}

const REVISION = ["branch", "pull", "commit", "head"] as const;

/** What shows that an upload is no shard of the build that has its ID. */
function differenceOf(upload: Upload, earlier: Pick<Run, (typeof REVISION)[number]>, labels: [string, string][]) {
  if (labels.some(([key, value]) => Object.hasOwn(upload.label, key) && upload.label[key] !== value))
    return "other labels";
  const fact = REVISION.find((key) => earlier[key] && upload[key] && earlier[key] !== upload[key]);
  return fact && `another ${fact}`;
}

/** Windows end at the newest run, so one run far ahead would hide all the others. */
function refuseFutureTimes(upload: Upload): void {
  for (const field of ["startedAt", "finishedAt"] as const) {
    const time = upload[field];
    if (time === undefined || !isFarFuture(time, Date.now())) continue;
    const what = `The run's ${field === "startedAt" ? "start" : "finish"}, ${toIso(time)}, is in the future.`;
    throw new Problem("bad-input", `${what} Nothing was stored. Check the date, and the uploader's clock.`);
  }
}

function pick(choose: (...times: number[]) => number, ...times: (number | undefined)[]): number | null {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? choose(...known) : null;
}

/** Shards often share a file name, and a repeated upload may come from another folder. */
const partHash = ({ name, content }: UploadedFile) =>
  `${hash("sha256", content)} ${hash("sha256", name.split(/[\\/]/).at(-1)!).slice(0, 8)}`;

function asReadable(name: string, content: Uint8Array): ReadableFile {
  // In pieces, and with a pause between them, so that a server keeps answering while it parses.
  async function* chunks() {
    for (let start = 0; start < content.length; start += CHUNK) {
      await setImmediate();
      yield content.subarray(start, start + CHUNK);
    }
  }
  return { path: name, size: content.length, read: (consume) => consume(chunks()) };
}
