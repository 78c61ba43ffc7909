import type { Range } from "@/lib/contracts/common";
import { finishedBy } from "./runs";
import { jsonList, selectArrays, startedIn, timeCell, where } from "./sql";

/** The passed and failed runs of some jobs that started in a range. */
export async function findCountedRuns(jobIds: readonly number[], range: Range) {
  const [clause, ...values] = where({
    [`"jobId" IN ${jsonList("?", "int")}`]: JSON.stringify(jobIds),
    ...startedIn(range),
    ...finishedBy(range),
  });
  const rows = await selectArrays<[number, number, number, "passed" | "failed"]>(
    ['id, "jobId"', timeCell("at"), "result"],
    `"Run" ${clause} AND CAST(result AS TEXT) IN ('passed', 'failed')`,
    ...values,
  );
  return rows.map(([id, jobId, at, outcome]) => ({ id, jobId, at, outcome }));
}
