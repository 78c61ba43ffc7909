import { distinct, groupBy } from "@/lib/base/collections";
import { database, writeTransaction } from "../client";
import { findJobs } from "../jobs";
import { writeSetting } from "../settings";
import { noteCommitsChanged } from "./commits";
import { noteIssuesChanged } from "./issues";

const VISIBILITY = "repo-visibility ";
/** News quotes at least this much of a title. */
const QUOTED = 100;

export interface ReadRepo {
  /** In lower case. */
  repo: string;
  /** It is `undefined` until GitHub has answered. */
  isPublic?: boolean;
  checkedAt: number;
}

export const saveVisibility = (repo: string, isPublic: boolean): Promise<void> =>
  writeTransaction((db) => writeSetting(db, VISIBILITY + repo, JSON.stringify({ isPublic, checkedAt: Date.now() })));

/** The repos of which an issue's, a PR's or a commit's title is stored. An invented project's were not read from GitHub. */
export async function findReadRepos(): Promise<ReadRepo[]> {
  const db = await database();
  const rows = [
    ...(await db.issue.groupBy({ by: ["repo"] })),
    ...(await db.linkedPull.groupBy({ by: ["repo"] })),
    ...(await db.branchCommit.groupBy({ by: ["repo"] })),
    ...(await db.pullRequest.groupBy({ by: ["repo"], where: { title: { not: null } } })),
  ];
  const jobsOf = groupBy(await findJobs(), ({ repo }) => repo?.toLowerCase());
  const settings = await db.setting.findMany({ where: { key: { startsWith: VISIBILITY } } });
  const answers = new Map(settings.map(({ key, value }) => [key.slice(VISIBILITY.length), value]));
  return distinct(rows.map(({ repo }) => repo))
    .filter((repo) => !jobsOf.get(repo)?.every(({ synthetic }) => synthetic))
    .sort()
    .map((repo) => ({ repo, checkedAt: 0, ...(JSON.parse(answers.get(repo) ?? "{}") as object) }));
}

/** Deletes a repo's issues, PRs and commits, and the record of having read them, so that they can be read again. The news that
 * quotes them goes too. */
export function dropRepo(repo: string): Promise<void> {
  return writeTransaction(async (db) => {
    const where = { repo };
    const pulls = [...(await db.linkedPull.findMany({ where })), ...(await db.pullRequest.findMany({ where }))];
    const quotes = [`/${repo}/`, ...pulls.flatMap(({ title }) => title?.slice(0, QUOTED).toLowerCase() || [])];
    for (const { id, news } of await db.notice.findMany()) {
      const told = Object.values(news as object)
        .join("\n")
        .toLowerCase();
      if (quotes.some((quote) => told.includes(quote))) await db.notice.delete({ where: { id } });
    }
    await db.issue.deleteMany({ where });
    await db.linkedPull.deleteMany({ where });
    await db.pullRequest.deleteMany({ where });
    await db.branchCommit.deleteMany({ where });
    await db.gitHubReading.deleteMany({ where });
    await noteCommitsChanged(db);
    await noteIssuesChanged(db);
  });
}
