import { findLastLook, findNewestNotices, type Notice } from "@/lib/db/notices";

const ENTRIES = 200;

export interface Feed {
  /** When news was first looked for, or 0 before the first sync. */
  startedAt: number;
  /** Newest first. */
  notices: Notice[];
}

export async function getFeed(): Promise<Feed> {
  return { startedAt: (await findLastLook())?.firstAt ?? 0, notices: await findNewestNotices(ENTRIES) };
}
