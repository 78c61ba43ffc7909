import { groupBy } from "@/lib/base/collections";
import { maskSecrets } from "@/lib/base/mask";
import { database, writeTransaction } from "../client";
import { readSetting, writeSetting } from "../settings";

/** The list of all that changes in a repo. Its reading also holds why the repo's last round fell short. */
export const UPDATES = "updates";

/** How far one of GitHub's lists or timelines has been read. */
export interface Reading {
  /** A list is covered from `since` to `cursor`, which are times of update. */
  since: number | null;
  cursor: number | null;
  /** When it was last read to its end. */
  readAt: number | null;
  problem: string | null;
}

const UNREAD: Reading = { since: null, cursor: null, readAt: null, problem: null };

/** With a `subject`, only that one of each repo is read. */
export async function findReadings(subject?: string): Promise<(repo: string, subject: string) => Reading> {
  const rows = await (await database()).gitHubReading.findMany({ where: { subject } });
  const byKey = new Map(rows.map((row) => [`${row.repo} ${row.subject}`, row]));
  return (repo, of) => {
    const row = byKey.get(`${repo} ${of}`);
    const timeOf = (date: Date | null) => date && date.getTime();
    return row
      ? { since: timeOf(row.since), cursor: timeOf(row.cursor), readAt: timeOf(row.readAt), problem: row.problem }
      : UNREAD;
  };
}

/** What is left out stays as it was. */
export async function saveReading(repo: string, subject: string, reading: Partial<Reading>): Promise<void> {
  const dateOf = (time: number | null | undefined) => (typeof time === "number" ? new Date(time) : time);
  const { since, cursor, readAt, problem } = reading;
  const row = { since: dateOf(since), cursor: dateOf(cursor), readAt: dateOf(readAt), problem: maskSecrets(problem) };
  await writeTransaction((db) =>
    db.gitHubReading.upsert({
      where: { repo_subject: { repo, subject } },
      create: { repo, subject, ...row },
      update: row,
    }),
  );
}

const REQUEST_LOG = "githubRequests";

export type RequestLog = { requests: { at: number; isPoll: boolean }[]; blockedUntil: number };

/** Changes the log of requests without a token, which all processes share, in one step. */
export function changeRequestLog<T>(change: (log: RequestLog) => T): Promise<T> {
  return writeTransaction(async (db) => {
    const stored = await readSetting(db, REQUEST_LOG);
    const log = stored ? (JSON.parse(stored) as RequestLog) : { requests: [], blockedUntil: 0 };
    const result = change(log);
    await writeSetting(db, REQUEST_LOG, JSON.stringify(log));
    return result;
  });
}

/** Whether the repo of these jobs may be on GitHub. An uploaded or pulled run may come from GitLab. */
export async function hasRunsOnGitHub(jobIds: readonly number[]): Promise<boolean> {
  const db = await database();
  const OR = [{ origin: { in: ["bucket" as const, "import" as const] } }, { url: { contains: "/actions/runs/" } }];
  return (
    (await db.run.findFirst({ where: { jobId: { in: jobIds.slice(0, 500) }, OR }, select: { id: true } })) !== null
  );
}

/** In lower case, the repos whose runs were pulled from another host than GitHub. */
export async function findReposElsewhere(): Promise<Set<string>> {
  const db = await database();
  const jobs = await db.job.findMany({ where: { repo: { not: null } }, select: { id: true, repo: true } });
  const elsewhere = new Set<string>();
  for (const [repo, own] of groupBy(jobs, (job) => job.repo!.toLowerCase())) {
    const ids = own.slice(0, 500).map(({ id }) => id);
    if (await hasRunsOnGitHub(ids)) continue;
    if (await db.run.findFirst({ where: { jobId: { in: ids }, origin: "api" }, select: { id: true } }))
      elsewhere.add(repo);
  }
  return elsewhere;
}
