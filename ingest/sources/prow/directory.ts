import { createReadStream } from "node:fs";
import { access, open, readdir, readFile, realpath, stat } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import { isProwBuildId } from "@/lib/domain/run/build-id";
import { groupBy } from "@/lib/base/collections";
import { KIB } from "@/lib/base/limits";
import { messageOf, Problem } from "@/lib/base/problem";
import { parseProwPath } from "@/lib/domain/run/prow-path";
import type { Bytes } from "../../parse/bytes";
import { readProwJson } from "../../parse/prow-json";
import { aliasTarget, RUN_MARKERS, type Bucket, type BucketObject, type FoundRun } from "../bucket";
import type { Selection } from "../source";
import type { BucketIntake, Lister } from "./lister";

/** Well below the usual limit of 1,024 open files. */
const openFiles = pLimit(64);
const READ_SIZE = 256 * KIB;
const WANTED = /\.(json|xml|xml\.gz)$|build-log\.txt$/;
const SKIPPED_FOLDERS = /^(\..*|node_modules|__MACOSX)$/;

/** A run, a job, a bucket or a folder of buckets, on this machine. */
export class DirectorySource implements Lister {
  constructor(private readonly top: string) {}

  async findRuns({ matches }: Selection, intake: BucketIntake): Promise<void> {
    await intake.take((await findRunsInDirectory(this.top)).filter(({ job }) => matches(job)));
  }

  async listJobs({ matches }: Selection): Promise<Map<string, () => Promise<FoundRun[]>>> {
    const byJob = [...groupBy(await findRunsInDirectory(this.top), ({ job }) => job)];
    return new Map(byJob.filter(([job]) => matches(job)).map(([job, runs]) => [job, async () => runs]));
  }

  async reopen({ url, name }: Pick<Bucket, "url" | "name">): Promise<Bucket> {
    // A worker that lacks the directory must not conclude that its runs are gone.
    await access(this.top);
    return new DirectoryBucket(url, name);
  }

  async propose(jobs?: string[]) {
    if ((await findRunsInDirectory(this.top)).length > 0) return { url: this.top, jobs };
    throw new Problem("source-refused", `No Prow run was found in ${this.top}.`);
  }
}

class DirectoryBucket implements Bucket {
  readonly storage = "gs";
  readonly isCheapToRevisit = true;

  constructor(
    readonly url: string,
    readonly name: string | null,
  ) {}

  async listRunFiles(runPath: string): Promise<BucketObject[]> {
    const names: string[] = [];
    await walk(path.join(this.url, runPath), async (folder, files) => {
      names.push(
        ...files
          .filter((file) => WANTED.test(file))
          .map((file) => toPosix(path.relative(this.url, path.join(folder, file)))),
      );
      return true;
    });
    return Promise.all(
      names.map(async (name) => {
        const { size, mtimeMs } = await stat(path.join(this.url, name));
        return { name, size, version: String(mtimeMs), updatedAt: Math.round(mtimeMs) };
      }),
    );
  }

  read<T>({ name }: BucketObject, consume: (bytes: Bytes) => Promise<T>): Promise<T> {
    return openFiles(() => consume(createReadStream(path.join(this.url, name), { highWaterMark: READ_SIZE })));
  }

  async readInto({ name }: BucketObject, memory: Uint8Array): Promise<Uint8Array | null> {
    const file = await open(path.join(this.url, name));
    try {
      for (let size = 0; size < memory.length;) {
        const { bytesRead } = await file.read(memory.subarray(size));
        if (bytesRead === 0) return memory.subarray(0, size);
        size += bytesRead;
      }
      return null;
    } finally {
      await file.close();
    }
  }
}

async function findRunsInDirectory(top: string): Promise<FoundRun[]> {
  const stats = await stat(top).catch(() => null);
  if (!stats?.isDirectory()) {
    const hint = stats
      ? 'It is a file: for JUnit use "flakeproof upload", and for Kettle rows "flakeproof import".'
      : "A bucket's address starts with gs:// or s3://.";
    throw new Problem("source-refused", `There is no directory ${top}. ${hint}`);
  }
  const folders = new Set<string>();
  try {
    await walk(top, async (folder, files) => {
      const isRun =
        isProwBuildId(path.basename(folder)) &&
        files.some((file) => RUN_MARKERS.includes(file) || file === "build-log.txt");
      if (isRun || (folder === top && files.some((file) => RUN_MARKERS.includes(file)))) {
        folders.add(folder);
        return false;
      }
      // Aliases matter only when the walk started among them, and so will not reach the runs themselves.
      const bucketRoot = /^(.*)\/pr-logs\/directory\/[^/]+$/.exec(toPosix(folder))?.[1];
      if (bucketRoot !== undefined && toPosix(top).startsWith(`${bucketRoot}/pr-logs/directory`)) {
        for (const alias of files.filter((file) => /^\d+\.txt$/.test(file))) {
          const target = parseProwPath(aliasTarget(await readFile(path.join(folder, alias), "utf8")));
          if (target.buildId && !target.path.split("/").includes("..")) folders.add(path.join(bucketRoot, target.path));
        }
      }
      return true;
    });
  } catch (cause) {
    throw new Problem("source-refused", `Could not read ${top}: ${messageOf(cause)}.`, { cause });
  }
  return Promise.all([...folders].sort().map(identifyRun));
}

async function identifyRun(folder: string): Promise<FoundRun> {
  const [, root, location] =
    /^(.*)\/(logs\/[^/]+\/\d+|pr-logs\/pull\/(?:[^/]+\/){2,3}\d+)$/.exec(toPosix(folder)) ?? [];
  const [job, buildId] = [path.basename(path.dirname(folder)), path.basename(folder)];
  if (location) return { bucket: new DirectoryBucket(root || "/", path.basename(root!)), job, buildId, location };

  // Outside a bucket's layout the folder above may be anything, so prowjob.json knows better.
  const bucket = new DirectoryBucket(path.dirname(folder), null);
  const file = { name: `${buildId}/prowjob.json`, size: 0, version: "", updatedAt: null };
  const { content } = await readProwJson("prowjob.json", {
    path: file.name,
    size: 0,
    read: (consume) => bucket.read(file, consume),
  }).catch(() => ({ content: undefined }));
  const knownId = isProwBuildId(buildId) ? buildId : content?.status?.build_id;
  if (!knownId) {
    throw new Problem(
      "source-refused",
      `${folder} holds a run but no prowjob.json to name it. Move it to a folder JOB/BUILD_ID.`,
    );
  }
  return { bucket, job: content?.spec?.job ?? job, buildId: knownId, location: buildId };
}

const toPosix = (location: string) => location.split(path.sep).join("/");

/** Visits each folder once, following symbolic links. `visit` returns whether to go deeper. */
async function walk(
  top: string,
  visit: (folder: string, files: string[]) => Promise<boolean>,
  ancestors: string[] = [],
): Promise<void> {
  const real = await realpath(top).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? null : Promise.reject(error),
  );
  if (real === null || ancestors.includes(real)) return;
  const [files, folders]: [string[], string[]] = [[], []];
  for (const entry of await readdir(top, { withFileTypes: true })) {
    const target = entry.isSymbolicLink() ? await stat(path.join(top, entry.name)).catch(() => null) : entry;
    if (target?.isFile()) files.push(entry.name);
    else if (target?.isDirectory() && !SKIPPED_FOLDERS.test(entry.name)) folders.push(entry.name);
  }
  if (await visit(top, files))
    await Promise.all(folders.map((name) => walk(path.join(top, name), visit, [...ancestors, real])));
}
