import { setTimeout as sleep } from "node:timers/promises";
import { offThread } from "@/lib/answers/off-thread";
import { log, logTroubles } from "@/lib/base/log";
import { asOneAnswer } from "@/lib/base/one-answer";
import { messageOf } from "@/lib/base/problem";
import { MINUTE, SECOND } from "@/lib/base/time";
import { currentContext, type Context } from "@/lib/config/context";
import { database, lastRefusal, noteRefusal } from "@/lib/db/client";
import { findDerivedState, isSyncingAt, rulesAsText, withRulesInForce } from "@/lib/db/derived/state";
import { storeHistories } from "./histories";
import { findInputsStamp, storeJudgements } from "./judgements";
import { tidyDatabase } from "./tidy";

const LEAST_PAUSE = SECOND / 2;
/** During a long sync, the answers of a large project are about this old. */
const INTERIM = MINUTE;

const tidyThere = offThread("tidy", ({ config }) => tidyDatabase(config));
const findRefusalThere = offThread("refusal", async () => lastRefusal());
let wasRefused = false;

/** The health route is on this thread, and must learn when the database refuses these writes, and takes them again. */
export async function tidyOffThread(context: Context): Promise<string[]> {
  try {
    return await tidyThere(context);
  } finally {
    const refusal = await findRefusalThere(context);
    if (refusal || wasRefused) noteRefusal(refusal);
    wasRefused = refusal !== undefined;
  }
}

const storeInterim = offThread("interim", async ({ config }) => {
  await storeHistories(await withRulesInForce(await database(), config));
  await storeJudgements(config, { isInterim: true });
});

/** Tidies the database whenever the config, a job or what GitHub has told changes, outside any request. Returns how to stop. */
export function keepTidy(): () => void {
  const stop = new AbortController();
  const told = new Set<string>();
  let [lastInputs, interimDue] = ["", Infinity];

  async function tidyIfChanged(): Promise<void> {
    const context = currentContext();
    const { config, now } = context;
    const { recorded, isRegrouping, syncs } = await findDerivedState();
    const isApplied = config.isBuiltIn || (recorded && rulesAsText(recorded) === rulesAsText(config));
    // A sync tidies up after itself, and would undo this work with each run that it stores.
    const isSyncing = syncs.some((sync) => isSyncingAt(sync, now));
    interimDue = isSyncing ? Math.min(interimDue, now + INTERIM) : Infinity;
    if (now >= interimDue) {
      interimDue = Infinity;
      await storeInterim(context);
    }
    const inputs = isSyncing ? lastInputs : await asOneAnswer(() => findInputsStamp(context));
    if (isApplied && !isRegrouping && inputs === lastInputs) return;
    const warnings = (await tidyOffThread(context)).filter((warning) => !told.has(warning));
    for (const warning of warnings) told.add(warning);
    logTroubles({ warnings });
    lastInputs = inputs;
  }

  async function repeat(): Promise<void> {
    for (let pause = LEAST_PAUSE; ;) {
      await sleep(pause, undefined, { signal: stop.signal });
      const start = performance.now();
      try {
        await tidyIfChanged();
        // Under a stream of uploads this takes at most half of the judging thread's time.
        pause = Math.min(MINUTE, Math.max(LEAST_PAUSE, performance.now() - start));
      } catch (error) {
        if (stop.signal.aborted) return;
        pause = Math.min(MINUTE, 2 * pause);
        log.warn(`Stored runs could not be brought up to date: ${messageOf(error).trim().split("\n").at(-1)}`);
      }
    }
  }

  // Only being stopped ends it.
  repeat().catch(() => {});
  return () => stop.abort();
}
