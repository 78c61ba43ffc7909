import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig } from "@/lib/config";
import { messageOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import type { PullName } from "@/lib/domain/run/pull";
import { dropOldDetail } from "../store/retention";
import { storeJudgements } from "../derive/judgements";

const GRACE = 5 * SECOND;
const underWay = new Set<Promise<unknown>>();

const asWarning = (error: unknown) => [
  `What follows a sync was not finished: ${messageOf(error).trim().split("\n").at(-1)}`,
];

/** All that follows a round, or a task and its PR. Returns warnings. */
async function followSync(pulls?: PullName[]): Promise<string[]> {
  const config = loadConfig();
  await dropOldDetail(config);
  const { followUp } = await import("../github/follow-up");
  const { tellPeople } = await import("../notify/tell-people");
  // GitHub comes first, since what it tells can make an error gone or back.
  const warnings = await followUp({ pulls }).catch(asWarning);
  await storeJudgements(config);
  return [...warnings, ...(await tellPeople())];
}

/** What was synced is stored by now, so a failure here is one more warning. */
export function afterSync(pull?: PullName): Promise<string[]> {
  const work = followSync(pull && [pull])
    .catch(asWarning)
    .finally(() => underWay.delete(work));
  underWay.add(work);
  return work;
}

/** Ends the process. A sync may be cut anywhere, but what follows one gets a moment to give up its leases. */
export async function stopWork(): Promise<never> {
  await Promise.race([Promise.allSettled(underWay), sleep(GRACE)]);
  process.exit(0);
}
