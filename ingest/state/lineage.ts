import { z } from "zod";
import { formatCount, plural } from "@/lib/base/format";
import { Problem } from "@/lib/base/problem";
import { database, writeTransaction } from "@/lib/db/client";
import { readSetting, writeSetting } from "@/lib/db/settings";

/** The setting that names the copy which this database continues. Only such a database may be saved after that copy. */
const CONTINUES = "state.continues";
/** The setting that says which runs that copy has. */
const HELD = "state.held";

const heldSchema = z.object({ runs: z.int(), lastId: z.int(), lastAt: z.number() });

export const findContinuedCopy = async (): Promise<string | undefined> => readSetting(await database(), CONTINUES);

/** Call it while the database is the same as the copy. */
export function noteContinues(copy: string): Promise<void> {
  return writeTransaction(async (db) => {
    const { _count: runs, _max: last } = await db.run.aggregate({ _count: true, _max: { id: true, at: true } });
    await writeSetting(db, CONTINUES, copy);
    await writeSetting(db, HELD, JSON.stringify({ runs, lastId: last.id ?? 0, lastAt: last.at?.getTime() ?? 0 }));
  });
}

/** Throws if most of the continued copy's runs are gone. Newer runs do not make up for them, but ones that were read
 * again under a new ID do. */
export async function refuseLoss(): Promise<void> {
  const db = await database();
  const held = await readSetting(db, HELD);
  if (held === undefined) return;
  const { runs, lastId, lastAt } = heldSchema.parse(JSON.parse(held));
  const kept = await db.run.count({ where: { OR: [{ id: { lte: lastId } }, { at: { lte: new Date(lastAt) } }] } });
  if (kept * 2 >= runs) return;
  throw new Problem(
    "conflict",
    `It has lost ${formatCount(runs - kept)} of the ${plural(runs, "run")} in the newest copy. ` +
      'Get them back with "flakeproof state restore --force", or add --force if they are meant to go.',
  );
}
