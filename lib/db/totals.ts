import type { Range } from "@/lib/contracts/common";
import { database } from "./client";
import { jsonCell, selectArrays } from "./sql";

const within = ({ from, to }: Range) => ({
  gte: from === undefined ? undefined : new Date(from),
  lte: to === undefined ? undefined : new Date(to),
});

/** How many runs of each job had each result in a range. */
export async function countResults(range: Range) {
  const groups = await (
    await database()
  ).run.groupBy({ by: ["jobId", "result"], where: { at: within(range) }, _count: true });
  return groups.map(({ jobId, result, _count: runs }) => ({ jobId, result, runs }));
}

/** Every job's change points, as the last sync left them. */
export async function findStoredChangePoints(): Promise<{ job: string; points: unknown }[]> {
  const rows = await selectArrays<[string, unknown]>(["name", jsonCell('"changePoints"')], '"Job"');
  return rows.map(([job, points]) => ({ job, points: points ?? [] }));
}
