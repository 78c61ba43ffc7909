import { setImmediate as letOthersRun } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { MIB } from "@/lib/base/limits";
import { Numbering } from "@/lib/base/numbering";
import { inChunks, memoryOf } from "@/lib/db/client";
import { findStoredHistories, findStoredVersions } from "@/lib/db/derived/histories";
import type { Job } from "@/lib/db/jobs";
import type { VariantRule } from "@/lib/domain/run/variants";
import { newAnswerMemory } from "./answers";
import { openSeries, type Series, type StoredSeries } from "./columns";
import { historyRules, makeHistory } from "./make";
import { unpack } from "./packing";
import { findShared, share, type SharedHistory } from "./sharing";

const JOBS_AT_ONCE = 50;
const MAX_HELD_BYTES = 1024 * MIB;
/** The keys of errors and tests that no held history has any more are forgotten once there may be this many. */
const SPARE_KEYS = 200_000;
/** A history takes at least this much for each of its errors and tests. */
const BYTES_PER_KEY = 16;

interface OpenHistory {
  version: number;
  series: Series[];
  bytes: number;
}

const newMemory = (stamp: string) => ({
  stamp,
  /** The newest history of each job. */
  held: new LRUCache<number, OpenHistory>({ maxSize: MAX_HELD_BYTES, sizeCalculation: ({ bytes }) => bytes }),
  /** The histories from which the stored answers were made, for as long as readers lag behind a sync. */
  lagging: { derivation: undefined as string | undefined, held: new Map<number, OpenHistory>() },
  keys: new Numbering<string>(),
  opened: 0,
  answers: newAnswerMemory(),
  oneAtATime: pLimit(1),
});

type Memory = ReturnType<typeof newMemory>;

/** This thread's histories. It starts afresh for other rules or a restored database. */
async function memoryFor(stamp: string): Promise<Memory> {
  const slot = await memoryOf("histories", () => ({ memory: newMemory(stamp) }));
  const { held, keys } = slot.memory;
  if (slot.memory.stamp !== stamp || keys.values.length > held.calculatedSize / BYTES_PER_KEY + SPARE_KEYS)
    slot.memory = newMemory(stamp);
  return slot.memory;
}

function hold(memory: Memory, { jobId, version, buffer }: SharedHistory): OpenHistory {
  const series = unpack<StoredSeries[]>(buffer).map((one) => openSeries(one, memory.keys, memory.opened++));
  const held = { version, series, bytes: buffer.byteLength };
  // Nobody will ask about the one that it replaces again, unless readers lag.
  if (memory.held.has(jobId) && memory.lagging.derivation === undefined) memory.answers.clear();
  memory.held.set(jobId, held);
  return held;
}

/** By job ID: the job's history at its version or, where `mayLag` allows, at the one that is stored. */
async function read(
  memory: Memory,
  jobs: readonly Job[],
  variants: readonly VariantRule[],
  mayLag: (job: Job) => boolean,
) {
  const [{ stamp }, rules] = [memory, historyRules(variants)];
  const stored = await findStoredVersions(rules, jobs);
  const found = new Map<number, OpenHistory>();

  function findAtHand(job: Job): boolean {
    const version = (mayLag(job) ? stored.get(job.id) : undefined) ?? job.version;
    const [own, other] = [memory.held.get(job.id), findShared({ jobId: job.id, version, stamp })];
    const held = own?.version === version ? own : other && hold(memory, other);
    if (held) found.set(job.id, held);
    return held !== undefined;
  }
  function take(jobId: number, version: number, bytes: Uint8Array) {
    found.set(jobId, hold(memory, share(bytes, { jobId, version, stamp })));
  }

  async function readStored(some: Job[]) {
    const wanted = some.filter((job) => !findAtHand(job) && (mayLag(job) || stored.get(job.id) === job.version));
    return (await findStoredHistories(rules, wanted)).map(({ jobId, version, data }) => take(jobId, version, data));
  }
  await inChunks(jobs, readStored, JOBS_AT_ONCE);
  for (const job of jobs.filter(({ id }) => !found.has(id))) {
    if (!findAtHand(job)) take(job.id, job.version, await makeHistory(job, variants));
    await letOthersRun();
  }
  return found;
}

/** A large sync changes jobs faster than a request could follow. */
export interface Lag {
  /** Names the last time that histories and answers were stored. Readers keep to those until it changes. */
  derivation: string;
  /** Tells the jobs that are read as they are now, all the same. */
  isExact(job: Job): boolean;
}

/** The series of each job: from this thread's memory where its version is unchanged, else as stored, else from its
 * runs. Nothing is written. */
export async function loadSeries(jobs: readonly Job[], variants: readonly VariantRule[], lag: Lag | null) {
  if (jobs.length === 0) return { held: [] };
  const memory = await memoryFor(`${jobs[0]!.generation} ${historyRules(variants)}`);
  const derivation = lag?.derivation;
  if (memory.lagging.derivation !== derivation) {
    memory.lagging = { derivation, held: new Map() };
    memory.answers.clear();
  }
  const { lagging } = memory;
  const mayLag = (job: Job) => lag !== null && !lag.isExact(job);

  function findHeld(job: Job): OpenHistory | undefined {
    if (mayLag(job)) return lagging.held.get(job.id);
    const held = memory.held.get(job.id);
    return held?.version === job.version ? held : undefined;
  }

  // The answer keeps its own list, since the cache may drop a history to make room for the next.
  let held = jobs.map(findHeld);
  if (held.includes(undefined)) {
    const missing = jobs.filter((_, index) => !held[index]);
    const found = await memory.oneAtATime(() => read(memory, missing, variants, mayLag));
    for (const job of missing.filter(mayLag)) lagging.held.set(job.id, found.get(job.id)!);
    held = held.map((one, index) => one ?? found.get(jobs[index]!.id));
  }
  return { held: held as OpenHistory[], answers: memory.answers };
}
