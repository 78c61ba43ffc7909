import { setImmediate as letOthersRun } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { Numbering } from "@/lib/base/numbering";
import { inChunks, memoryOf } from "@/lib/db/client";
import { findHistoryStamps, findStoredHistories, type StoredHistory } from "@/lib/db/derived/histories";
import type { Job } from "@/lib/db/jobs";
import type { VariantRule } from "@/lib/domain/run/variants";
import { newAnswerMemory } from "./answers";
import { openSeries, type Series, type StoredSeries } from "./columns";
import { historyRules, makeHistory } from "./make";

const JOBS_AT_ONCE = 50;
/** During a sync, one request condenses at most `runs` runs. Each job also uses up `perJob` of them, for its queries. */
const CATCH_UP = { runs: 1500, perJob: 300 };
/** In runs, failures and tests over all jobs, each of which takes some tens of bytes. */
const MAX_HELD = 20_000_000;
/** The keys of errors and tests that no held history has any more are forgotten once there may be this many. */
const SPARE_KEYS = 200_000;

interface Held {
  version: number;
  series: Series[];
  size: number;
  heldSince: number;
}

const newMemory = (stamp: string) => ({
  stamp,
  held: new LRUCache<number, Held>({ maxSize: MAX_HELD, sizeCalculation: ({ size }) => size }),
  keys: new Numbering<string>(),
  opened: { count: 0 },
  answers: newAnswerMemory(),
  oneAtATime: pLimit(1),
});

/** This process's histories. It starts afresh for other rules or a restored database. */
async function memoryFor(stamp: string) {
  const slot = await memoryOf("histories", () => ({ memory: newMemory(stamp) }));
  const { held, keys } = slot.memory;
  if (slot.memory.stamp !== stamp || keys.values.length > 2 * held.calculatedSize + SPARE_KEYS)
    slot.memory = newMemory(stamp);
  return slot.memory;
}

interface Options {
  variants: readonly VariantRule[];
  /** A large sync changes jobs faster than a request could follow, so while it lasts they take turns to catch up. */
  isSyncing: boolean;
  /** The jobs that never wait for their turn. */
  exactJobIds: readonly number[];
}

/** The series of each job: from this process's memory where its version is unchanged, else as stored, else from its
 * runs. Nothing is written. */
export async function loadSeries(jobs: readonly Job[], { variants, isSyncing, exactJobIds }: Options) {
  if (jobs.length === 0) return { held: [], isCurrent: true };
  const rules = historyRules(variants);
  const { held, keys, opened, answers, oneAtATime } = await memoryFor(`${jobs[0]!.generation} ${rules}`);
  // The answer keeps its own list, since the cache may drop a history to make room for the next.
  const found = new Map(jobs.map(({ id }) => [id, held.get(id)]));
  const isBehind = ({ id, version }: Job) => found.get(id)?.version !== version;

  function hold({ jobId, version, data }: StoredHistory<StoredSeries[]>) {
    const size = data.reduce((sum, one) => sum + one.at.length + one.failures.place.length + one.caseIds.length, 1);
    const series = data.map((one) => openSeries(one, keys, opened.count++));
    const entry = { version, size, series, heldSince: performance.now() };
    // An answer may hold on to the series that it is about.
    if (held.has(jobId)) answers.clear();
    held.set(jobId, entry);
    found.set(jobId, entry);
  }

  async function catchUp() {
    for (const { id } of jobs.filter(isBehind)) found.set(id, held.get(id));
    if (!jobs.some(isBehind)) return;
    const stamps = await findHistoryStamps(rules);
    const isStored = ({ id, version }: Job) => stamps.get(id)?.version === version;
    const wanted = jobs
      .filter(
        (job) => isBehind(job) && stamps.get(job.id)?.fits && (isStored(job) || (isSyncing && !found.get(job.id))),
      )
      .map(({ id }) => id);
    await inChunks(
      wanted,
      async (ids) => (await findStoredHistories<StoredSeries[]>(ids, rules)).map(hold),
      JOBS_AT_ONCE,
    );

    const turnOf = ({ id }: Job) => (exactJobIds.includes(id) ? -1 : (found.get(id)?.heldSince ?? 0));
    let allowance = isSyncing ? CATCH_UP.runs : Infinity;
    for (const job of jobs.filter(isBehind).sort((a, b) => turnOf(a) - turnOf(b))) {
      // A job whose runs are unchanged is behind because the config changed, and the sync will not mend that.
      if (allowance <= 0 && !isStored(job) && turnOf(job) >= 0) continue;
      hold(await makeHistory(job, variants));
      allowance -= CATCH_UP.perJob + job.runCount;
      await letOthersRun();
    }
  }

  if (jobs.some(isBehind)) await oneAtATime(catchUp);
  return { held: jobs.map(({ id }) => found.get(id)), isCurrent: !jobs.some(isBehind), answers };
}
