import { randomUUID } from "node:crypto";
import { groupBy } from "@/lib/base/collections";
import { maskSecrets } from "@/lib/base/mask";
import { oneLine, shorten } from "@/lib/base/text";
import { CommitGraph, type ChangeName, type Commit } from "@/lib/domain/run/commit";
import { database, memoryOf, writeTransaction, type Database } from "../client";
import { oncePerAnswer } from "@/lib/base/one-answer";
import { readSetting, writeSetting } from "../settings";

const VERSION = "commitsVersion";
const LONGEST_TITLE = 300;

export const noteCommitsChanged = (db: Database): Promise<void> => writeSetting(db, VERSION, randomUUID());

export const findCommitsVersion = async (): Promise<string> => (await readSetting(await database(), VERSION)) ?? "";

export interface StoredCommits {
  /** It changes whenever they do. */
  version: string;
  /** By repo in lower case. */
  graphs: ReadonlyMap<string, CommitGraph>;
}

export const findCommits = oncePerAnswer(async (): Promise<StoredCommits> => {
  const db = await database();
  const version = await findCommitsVersion();
  const memory = await memoryOf("commits", (): { last?: StoredCommits } => ({}));
  if (memory.last?.version === version) return memory.last;
  const commits = (await db.branchCommit.findMany()).map((row): Commit => ({
    ...row,
    at: row.at.getTime(),
    picks: row.picks as ChangeName[],
    reverts: row.reverts as ChangeName[],
    files: row.files?.split("\n").filter(Boolean) ?? null,
  }));
  const ofRepos = [...groupBy(commits, ({ repo }) => repo)];
  return (memory.last = { version, graphs: new Map(ofRepos.map(([repo, own]) => [repo, new CommitGraph(own)])) });
});

const toRow = ({ at, title, files, ...rest }: Commit) => ({
  ...rest,
  at: new Date(at),
  title: shorten(oneLine(maskSecrets(title)), LONGEST_TITLE),
  files: files && maskSecrets(files).map(oneLine).join("\n"),
});

/** Stores commits of one repo, in the place of what was known of them. */
export async function saveCommits(commits: readonly Commit[]): Promise<void> {
  if (commits.length === 0) return;
  const data = commits.map(toRow);
  await writeTransaction(async (db) => {
    await db.branchCommit.deleteMany({ where: { repo: data[0]!.repo, sha: { in: data.map(({ sha }) => sha) } } });
    await db.branchCommit.createMany({ data });
    await noteCommitsChanged(db);
  });
}

/** Deletes the commits of each repo that no job or run names any more. */
export async function deleteUnusedCommits(db: Database): Promise<void> {
  const named = [...(await db.job.groupBy({ by: ["repo"] })), ...(await db.run.groupBy({ by: ["repo"] }))];
  const notIn = named.flatMap(({ repo }) => repo?.toLowerCase() ?? []);
  if ((await db.branchCommit.deleteMany({ where: { repo: { notIn } } })).count > 0) await noteCommitsChanged(db);
}
