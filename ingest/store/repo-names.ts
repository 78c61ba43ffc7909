import { isOnGitLab } from "@/lib/contracts/links";
import type { Database } from "@/lib/db/client";
import { readSetting, writeSetting } from "@/lib/db/settings";
import type { Run } from "@/lib/domain/run/run";

/** The setting that lists, in lower case, the GitLab projects whose repo is named with its host. */
const WITH_HOST = "reposWithHost";

type Hosted = Pick<Run, "repo" | "url" | "synthetic">;

/** `null` unless it is a run on GitLab. */
export function repoWithHost(run: Hosted): string | null {
  const host = isOnGitLab(run) && URL.parse(run.url!)?.hostname;
  return host ? `${host}/${run.repo}` : null;
}

const findNames = async (db: Database) => (await readSetting(db, WITH_HOST))?.split(" ") ?? [];

export const keepHostIn = async (db: Database, name: string): Promise<void> =>
  writeSetting(db, WITH_HOST, [...new Set([...(await findNames(db)), name.toLowerCase()])].join(" "));

/** Gives the repo that a run is stored under. */
export async function repoNamer(db: Database): Promise<(run: Hosted) => string | null> {
  const names = await findNames(db);
  return (run) => {
    const name = names.length > 0 && repoWithHost(run);
    return name && names.includes(name.toLowerCase()) ? name : run.repo;
  };
}
