import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@/lib/base/time";
import { writeTransaction } from "./client";

const LIFE = 30 * SECOND;
const POLL = SECOND / 4;

/** Does `work` once no other process on this database holds the name. A killed holder's claim lapses by itself. */
export async function withLease<T>(name: string, work: () => Promise<T>): Promise<T> {
  const holder = randomUUID();
  const claim = () =>
    writeTransaction(async (db) => {
      const current = await db.lease.findUnique({ where: { name } });
      if (current && current.holder !== holder && current.until.getTime() > Date.now()) return false;
      const mine = { holder, until: new Date(Date.now() + LIFE) };
      await db.lease.upsert({ where: { name }, create: { name, ...mine }, update: mine });
      return true;
    });
  while (!(await claim())) await sleep(POLL);
  // A database that is down shows in the work itself.
  const renewal = setInterval(() => void claim().catch(() => {}), LIFE / 3);
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    await writeTransaction((db) => db.lease.deleteMany({ where: { name, holder } })).catch(() => {});
  }
}
