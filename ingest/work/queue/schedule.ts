import type { Config } from "@/lib/config";
import { database, writeTransaction } from "@/lib/db/client";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { shortHash } from "@/lib/base/hash";
import { configuredSources, pauseAfter } from "../rounds";

const LAST_ROUND = "lastRound";

interface LastRound {
  endedAt: number;
  failuresInARow: number;
  /** A hash of the sources that it synced. */
  sources: string;
}

const hashOfSources = (config: Config) => shortHash(configuredSources(config));

async function findLastRound(): Promise<LastRound | null> {
  return JSON.parse((await readSetting(await database(), LAST_ROUND)) ?? "null") as LastRound | null;
}

/** The schedule is in the database, so it is the same for one worker or fifty, and outlasts them all.
 * `orSourcesChanged` is for a worker's start alone: two with different configs must not set each other off for ever. */
export async function isRoundDue(config: Config, { orSourcesChanged }: { orSourcesChanged: boolean }) {
  const last = await findLastRound();
  if (!last || (orSourcesChanged && last.sources !== hashOfSources(config))) return true;
  return Date.now() >= last.endedAt + pauseAfter(last.failuresInARow, config.syncMinutes);
}

export async function recordRound(config: Config, complete: boolean): Promise<void> {
  const failuresInARow = complete ? 0 : ((await findLastRound())?.failuresInARow ?? 0) + 1;
  const round: LastRound = { endedAt: Date.now(), failuresInARow, sources: hashOfSources(config) };
  await writeTransaction((db) => writeSetting(db, LAST_ROUND, JSON.stringify(round)));
}
