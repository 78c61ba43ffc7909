import { jsonList, selectArrays } from "./sql";

/** Of these runs, those that Prow said a PR must pass. */
export async function findRequiredRuns(ids: readonly number[]): Promise<Set<number>> {
  if (ids.length === 0) return new Set();
  const source = `"Run" WHERE required AND id IN ${jsonList("$1", "int")}`;
  return new Set((await selectArrays<[number]>(["id"], source, JSON.stringify(ids))).flat());
}
