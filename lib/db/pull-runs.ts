import { database } from "./client";

/** What Prow said of a job's check in its newest runs on a PR. */
export async function findCheck(runIds: readonly number[]) {
  const db = await database();
  const select = { required: true, rerunCommand: true, origin: true };
  const runs = await db.run.findMany({ where: { id: { in: runIds.slice(-20) } }, select, orderBy: { at: "desc" } });
  const isProw = runs.some(({ origin }) => origin !== "upload");
  return {
    required: runs.find(({ required }) => required !== null)?.required ?? null,
    // A job's own command can be anything, but Prow always knows this one.
    rerunCommand: runs.find(({ rerunCommand }) => rerunCommand)?.rerunCommand ?? (isProw ? "/retest" : null),
  };
}
