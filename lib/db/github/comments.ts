import type { PullName } from "@/lib/domain/run/pull";
import { database, writeTransaction } from "../client";
import { readSetting, writeSetting } from "../settings";

/** Not "commentAuthor", where earlier releases also put the author of a comment that they had only taken for theirs. */
const AUTHOR = "commentsPostedAs";

const keyOf = ({ repo, pull }: PullName) => ({ repo: repo.toLowerCase(), pull });

export async function findCommentDigest(name: PullName): Promise<string | undefined> {
  return (await (await database()).comment.findUnique({ where: { repo_pull: keyOf(name) } }))?.digest;
}

/** The login under which GitHub filed the last comment that we posted. */
export const findCommentAuthor = async (): Promise<string | undefined> => readSetting(await database(), AUTHOR);

export async function recordComment(name: PullName, digest: string, author: string | undefined): Promise<void> {
  const key = keyOf(name);
  await writeTransaction(async (db) => {
    await db.comment.upsert({ where: { repo_pull: key }, create: { ...key, digest }, update: { digest } });
    if (author) await writeSetting(db, AUTHOR, author);
  });
}
