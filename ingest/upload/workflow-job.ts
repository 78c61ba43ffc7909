import type { Upload } from "@/lib/contracts/upload";
import type { Database } from "@/lib/db/client";
import { readSetting, writeSetting } from "@/lib/db/settings";

/** A job's name is unique only within its workflow. The first workflow to use a name keeps it, and with it any history
 * that is stored. The same name in another workflow is another job. */
export async function jobInWorkflow(db: Database, { job, workflow }: Upload): Promise<string> {
  if (workflow === undefined) return job;
  const key = `workflow of ${job}`;
  const owner = await readSetting(db, key);
  if (owner === undefined) await writeSetting(db, key, workflow);
  return (owner ?? workflow) === workflow ? job : `${job} (${workflow})`;
}
