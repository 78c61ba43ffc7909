import type { Context } from "@/lib/config/context";
import { findLastLook, findNewestNotices, type Notice } from "@/lib/db/notices";
import { namesJob } from "@/lib/domain/news/news";
import { jobsInScope } from "../failure/figures";

const ENTRIES = 200;
/** A group's entries are sought among so many of the newest. */
const SEARCHED = 2000;

export interface Feed {
  /** When news was first looked for, or 0 before the first sync. */
  startedAt: number;
  /** Newest first. */
  notices: Notice[];
  group?: string;
}

export async function getFeed(context: Context, { group }: { group?: string } = {}): Promise<Feed> {
  const startedAt = (await findLastLook())?.firstAt ?? 0;
  if (group === undefined) return { startedAt, notices: await findNewestNotices(ENTRIES) };
  const jobs = (await jobsInScope(context, { group })).map(({ name }) => name);
  const notices = (await findNewestNotices(SEARCHED)).filter(({ news }) =>
    jobs.some((job) => news.jobs?.includes(job) ?? namesJob(news, job)),
  );
  return { startedAt, group, notices: notices.slice(0, ENTRIES) };
}
