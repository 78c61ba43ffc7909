import { errorPath } from "@/lib/contracts/links";
import { namesJob, type Memory, type News } from "@/lib/domain/news/news";
import { database, inChunks, writeTransaction, type Database } from "./client";
import { findJobsStamp } from "./jobs";
import { readSetting, writeSetting } from "./settings";
import { jsonList, selectArrays, selectJson, timeCell } from "./sql";

const LAST_LOOK = "lastLookForNews";

export interface Notice {
  id: string;
  toldAt: number;
  news: News;
}

/** What the last search for news saw. */
export interface Look extends Memory {
  /** When the first one was made. It tells this database's feed from another's. */
  firstAt: number;
  at: number;
  /** The latest finish of a stored run. */
  seenUntil: number;
  /** The version of the judge's rules. */
  rules?: number;
  /** Changes with anything that news depends on. */
  stamp: string;
  jobs: string[];
  /** New jobs whose sync failed, so that more of their backlog may come. */
  halfRead: string[];
  /** Some process on this database has had a Slack webhook, so news is kept for it. */
  hasSlack: boolean;
}

export async function findLastLook(): Promise<Look | undefined> {
  const text = await readSetting(await database(), LAST_LOOK);
  return text === undefined ? undefined : (JSON.parse(text) as Look);
}

/** Stores a look together with its news, so that a crash neither loses nor repeats any. */
export async function saveLook(look: Look, notices: readonly Notice[]): Promise<void> {
  await writeTransaction(async (db) => {
    for (const { id, toldAt, news } of notices) {
      const create = {
        id,
        toldAt: new Date(toldAt),
        news: { ...news },
        slackDue: look.hasSlack ? new Date(toldAt) : null,
      };
      await db.notice.upsert({ where: { id }, create, update: {} });
    }
    await writeSetting(db, LAST_LOOK, JSON.stringify(look));
  });
}

/** A text that changes with the runs, and with what GitHub has told. */
export async function findDataStamp(): Promise<string> {
  const counts = ["Ancestry", "ErrorLink", "LinkedPull"].map((table) => `(SELECT count(*) FROM "${table}")`);
  const updates = ["Issue", "LinkedPull"].map((table) => `(SELECT ${timeCell('max("updatedAt")')} FROM "${table}")`);
  return (await findJobsStamp()) + (await selectJson([...counts, ...updates], "(SELECT 1) one"));
}

export async function findLatestFinish(): Promise<number> {
  const source = '(SELECT max(coalesce("finishedAt", at)) AS latest FROM "Run" WHERE result IS NOT NULL) finished';
  return (await selectArrays<[number | null]>([timeCell("latest")], source))[0]?.[0] ?? 0;
}

/** Of these errors, those that no run had which was stored by a time. */
export async function findErrorsStoredSince(ids: readonly string[], time: number): Promise<Set<string>> {
  const older = await selectArrays<[string]>(
    ["id"],
    `(SELECT DISTINCT f."errorId" AS id FROM "Failure" f JOIN "Run" r ON r.id = f."runId"
      WHERE f."errorId" IN ${jsonList("$1", "text")} AND r.result IS NOT NULL AND (r."storedAt" IS NULL OR r."storedAt" <= $2)) older`,
    JSON.stringify(ids),
    new Date(time),
  );
  const olderIds = new Set(older.flat());
  return new Set(ids.filter((id) => !olderIds.has(id)));
}

const toNotice = ({ id, toldAt, news }: { id: string; toldAt: Date; news: unknown }): Notice => ({
  id,
  toldAt: toldAt.getTime(),
  news: news as News,
});

/** Newest first. */
export async function findNewestNotices(count: number): Promise<Notice[]> {
  const db = await database();
  return (await db.notice.findMany({ orderBy: [{ toldAt: "desc" }, { id: "asc" }], take: count })).map(toNotice);
}

/** Those that Slack has yet to get, each with the time before which it must not be sent. */
export async function findUnsentNotices(): Promise<(Notice & { dueAt: number })[]> {
  const rows = await (await database()).notice.findMany({ where: { slackDue: { not: null } } });
  return rows.map((row) => ({ ...toNotice(row), dueAt: row.slackDue!.getTime() }));
}

/** `null` means that they are not to be sent any more. */
export async function setSlackDue(notices: readonly Notice[], dueAt: number | null): Promise<void> {
  const data = { slackDue: dueAt === null ? null : new Date(dueAt) };
  await inChunks(
    notices.map(({ id }) => id),
    async (ids) => [await writeTransaction((db) => db.notice.updateMany({ where: { id: { in: ids } }, data }))],
  );
}

/** Deletes the news of these jobs, and of errors that are no longer stored, since the feed would go on quoting both. */
export async function deleteForgottenNews(db: Database, jobs: readonly string[]): Promise<void> {
  const errorPages = new Set((await db.storedError.findMany({ select: { id: true } })).map(({ id }) => errorPath(id)));
  const isForgotten = (news: News) =>
    (news.path.startsWith(errorPath("")) && !errorPages.has(news.path)) || jobs.some((job) => namesJob(news, job));
  const ids = (await db.notice.findMany()).map(toNotice).flatMap(({ id, news }) => (isForgotten(news) ? id : []));
  await inChunks(ids, async (chunk) => [await db.notice.deleteMany({ where: { id: { in: chunk } } })]);
}
