import { database, writeTransaction } from "../client";

/** For each commit that GitHub was asked about, whether it contains `ancestor`; `null` if GitHub could not say. */
export async function findAncestry(repo: string, ancestor: string): Promise<Map<string, boolean | null>> {
  const rows = await (await database()).ancestry.findMany({ where: { repo: repo.toLowerCase(), ancestor } });
  return new Map([...rows.map(({ commit, contains }) => [commit, contains] as const), [ancestor, true]]);
}

/** GitHub's definite answers about `ancestor`, each with the time when it was stored. */
export async function findKnownAncestry(repo: string, ancestor: string) {
  const where = { repo: repo.toLowerCase(), ancestor, contains: { not: null } };
  const rows = await (await database()).ancestry.findMany({ where });
  return rows.map(({ commit, contains, storedAt }) => ({ commit, contains: contains!, storedAt: Number(storedAt) }));
}

export async function saveAncestry(repo: string, ancestor: string, commit: string, contains: boolean | null) {
  const key = { repo: repo.toLowerCase(), ancestor, commit };
  await writeTransaction((db) => {
    const answer = { contains, storedAt: new Date() };
    return db.ancestry.upsert({ where: { repo_ancestor_commit: key }, create: { ...key, ...answer }, update: answer });
  });
}
