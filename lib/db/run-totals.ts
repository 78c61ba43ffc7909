import type { Range } from "../contracts/common";
import { database } from "./client";
import { within } from "./runs";

/** How many runs of each job had each result in a range. */
export async function countResults(range: Range) {
  const groups = await (
    await database()
  ).run.groupBy({ by: ["jobId", "result"], where: { at: within(range) }, _count: true });
  return groups.map(({ jobId, result, _count: runs }) => ({ jobId, result, runs }));
}
