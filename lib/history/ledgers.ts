import { setImmediate as letOthersRun } from "node:timers/promises";
import pLimit from "p-limit";
import type { Context } from "@/lib/config/context";
import { type Config } from "@/lib/config";
import { inChunks, memoryOf } from "@/lib/db/client";
import { findFailures } from "@/lib/db/failures";
import { findSources, type SummarisedJob } from "@/lib/db/jobs";
import { findLedgerStamps, findLedgers, type JobLedgers } from "@/lib/db/ledgers";
import { findRuns } from "@/lib/db/runs";
import { findCases, findCasesOfRuns } from "@/lib/db/test-results";
import { buildLedgers } from "./build-ledgers";
import { distinct, groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { LEDGER_VERSION, openLedger, type Ledger } from "./ledger";
import { Numbering } from "@/lib/base/numbering";
import type { Run } from "@/lib/domain/run/run";
import { MINUTE } from "@/lib/base/time";
import { labelsFromName } from "@/lib/domain/run/variants";

const JOBS_AT_ONCE = 50;
/** What one request may rebuild during a sync, in runs. A job's queries cost as much as some runs of their own. */
const CATCH_UP = { runs: 1500, perJob: 300 };
/** A sync stores its jobs' ledgers soon after it has ended. */
const AFTER_SYNC = MINUTE;

type Variants = Pick<Config, "variants">;

/** All that a ledger depends on besides its job's runs. */
export const ledgerRules = ({ variants }: Variants): string =>
  shortHash([LEDGER_VERSION, variants.flatMap(({ test, otherwise }) => (test ? [test.source, otherwise] : []))]);

/** `revision` must have been read before `runs`, so that a ledger is never older than it claims. */
export async function workOutLedgers(
  { id: jobId, revision }: Pick<SummarisedJob, "id" | "revision">,
  runs: readonly Run[],
  config: Variants,
): Promise<JobLedgers> {
  const casesOfRun = await findCasesOfRuns(jobId);
  const ledgers = buildLedgers({
    runs,
    casesOfRun,
    cases: await findCases(distinct(casesOfRun.values()).flat()),
    failuresOfRun: groupBy(await findFailures({ jobId }), ({ runId }) => runId),
    labelsOfTest: (name) => labelsFromName(config.variants, "test", name),
  });
  return { jobId, revision, rules: ledgerRules(config), ledgers };
}

interface Held {
  revision: number;
  rules: string;
  ledgers: Ledger[];
  heldSince: number;
}

/** The ledgers of each of these jobs, from this process's memory where the job's revision is unchanged, else as stored,
 * else from its runs. A large sync changes jobs faster than a request could follow, so while it lasts the jobs other than
 * `exactJobId` take turns to catch up. */
export async function loadLedgers(
  context: Context,
  jobs: readonly SummarisedJob[],
  exactJobId?: number,
): Promise<Ledger[][]> {
  const { config } = context;
  const rules = ledgerRules(config);
  const { held, keys, oneAtATime } = await memoryOf(`ledgers ${jobs[0]?.generation}`, () => ({
    held: new Map<number, Held>(),
    keys: new Numbering<string>(),
    oneAtATime: pLimit(1),
  }));
  const revisionHeld = ({ id }: SummarisedJob) => (held.get(id)?.rules === rules ? held.get(id)!.revision : -1);
  const isBehind = (job: SummarisedJob) => revisionHeld(job) < job.revision;
  const hold = ({ jobId, revision, ledgers }: JobLedgers) =>
    held.set(jobId, {
      revision,
      rules,
      ledgers: ledgers.map((stored) => openLedger(stored, keys)),
      heldSince: performance.now(),
    });

  async function catchUp() {
    if (!jobs.some(isBehind)) return;
    const stored = await findLedgerStamps(rules);
    const newer = jobs.filter((job) => stored.get(job.id)?.fits && stored.get(job.id)!.revision > revisionHeld(job));
    await inChunks(newer, async (some) => (await findLedgers(idsOf(some), rules)).map(hold), JOBS_AT_ONCE);

    const turnOf = ({ id }: SummarisedJob) => (id === exactJobId ? -1 : (held.get(id)?.heldSince ?? 0));
    const behind = jobs.filter(isBehind).sort((a, b) => turnOf(a) - turnOf(b));
    let allowance = behind.length > 1 && (await isSyncing(context)) ? CATCH_UP.runs : Infinity;
    for (const job of behind) {
      // One whose runs are unchanged is behind because the config changed, which the sync may not know.
      if (allowance <= 0 && stored.get(job.id)?.revision !== job.revision) continue;
      hold(await workOutLedgers(job, await findRuns(context, job.id), config));
      allowance -= CATCH_UP.perJob + (job.summary?.runs ?? 0);
      await letOthersRun();
    }
  }
  if (jobs.some(isBehind)) await oneAtATime(catchUp);
  return jobs.map(({ id }) => held.get(id)?.ledgers ?? []);
}

const idsOf = (jobs: readonly SummarisedJob[]) => jobs.map(({ id }) => id);

async function isSyncing(context: Context): Promise<boolean> {
  const since = context.now - AFTER_SYNC;
  return (await findSources()).some(({ syncingUntil, lastSyncAt }) => Number(syncingUntil ?? lastSyncAt) > since);
}
