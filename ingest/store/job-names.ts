import type { Database } from "@/lib/db/client";
import { readSetting, writeSetting } from "@/lib/db/settings";

interface Named {
  job: string;
  workflow?: string;
}

/** The first to ask for a key keeps it. */
async function isOwner(db: Database, key: string, asker: string): Promise<boolean> {
  const owner = await readSetting(db, key);
  if (owner === undefined) await writeSetting(db, key, asker);
  return (owner ?? asker) === asker;
}

/** A job's name is unique only within its workflow. The first workflow to use a name keeps it, and with it any history
 * that is stored. The same name in another workflow is another job. */
export async function jobInWorkflow(db: Database, { job, workflow }: Named): Promise<string> {
  return workflow === undefined || (await isOwner(db, `workflow of ${job}`, workflow)) ? job : `${job} (${workflow})`;
}

/** The same holds for projects. `home` is the project's address. */
export async function jobInProject(db: Database, named: Named, home: string): Promise<string> {
  const isFirst = await isOwner(db, `project of ${named.job}`, home);
  const job = isFirst ? named.job : `${named.job} (${new URL(home).pathname.slice(1)})`;
  return jobInWorkflow(db, { ...named, job });
}
