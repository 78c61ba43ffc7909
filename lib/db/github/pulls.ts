import { distinct, groupBy } from "@/lib/base/collections";
import { keyOfPull, type PullFacts, type PullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { database, inChunks, writeTransaction } from "../client";
import { findJobs } from "../jobs";
import { contains, jsonList, selectArrays, timeCell } from "../sql";

export interface KnownPull extends PullName {
  /** `null` if GitHub does not know the PR. */
  facts: PullFacts | null;
  checkedAt: number;
}

type Text = string | null;
type Flag = boolean | number;
type Row = [string, number, number, title: Text, branch: Text, head: Text, commit: Text, number | null, Flag, Flag];

/** A verdict asks about every PR that its jobs ran on, so this goes around Prisma's mapping of rows. */
async function selectPulls(condition: string, ...values: unknown[]): Promise<KnownPull[]> {
  const columns = [
    `repo, number, ${timeCell('"checkedAt"')}`,
    `title, branch, head, "mergeCommit", ${timeCell('"mergedAt"')}, open, "fixesFlake"`,
  ];
  const rows = await selectArrays<Row>(columns, `"PullRequest" WHERE ${condition}`, ...values);
  return rows.map(([repo, pull, checkedAt, title, branch, head, mergeCommit, mergedAt, open, fixesFlake]) => {
    const facts = { branch, head, mergeCommit, mergedAt, open: Boolean(open), fixesFlake: Boolean(fixesFlake) };
    return { repo, pull, checkedAt, facts: title === null ? null : { title, ...facts } };
  });
}

/** By `keyOfPull`. A PR that was never looked up is absent. */
export async function findPulls(names: readonly PullName[]): Promise<Map<string, KnownPull>> {
  if (names.length === 0) return new Map();
  const known = await selectPulls(
    `repo IN ${jsonList("$1", "text")} AND number IN ${jsonList("$2", "int")}`,
    JSON.stringify(distinct(names.map(({ repo }) => repo)).map((repo) => repo.toLowerCase())),
    JSON.stringify(distinct(names.map(({ pull }) => pull))),
  );
  return new Map(known.map((one) => [keyOfPull(one), one]));
}

/** Newest first. */
export async function findMergedFlakeFixes(repos: readonly string[]): Promise<KnownPull[]> {
  if (repos.length === 0) return [];
  const fixes = await selectPulls(
    `repo IN ${jsonList("$1", "text")} AND "fixesFlake" AND "mergedAt" IS NOT NULL`,
    JSON.stringify(repos.map((repo) => repo.toLowerCase())),
  );
  return fixes.sort((a, b) => (b.facts?.mergedAt ?? 0) - (a.facts?.mergedAt ?? 0));
}

export async function savePull({ repo, pull }: PullName, facts: PullFacts | null): Promise<void> {
  const key = { repo: repo.toLowerCase(), number: pull };
  const said = facts && { ...facts, mergedAt: facts.mergedAt === null ? null : new Date(facts.mergedAt) };
  const checkedAt = new Date();
  await writeTransaction((db) =>
    db.pullRequest.upsert({
      where: { repo_number: key },
      create: { ...key, open: false, fixesFlake: false, ...said, checkedAt },
      // A token that has lost its access must not erase what is known.
      update: { ...said, checkedAt },
    }),
  );
}

/** Gives the jobs that have run on each of these PRs. */
export async function findJobsOfPulls(names: readonly PullName[]): Promise<(name: PullName) => number[]> {
  const db = await database();
  const groups = await inChunks(distinct(names.map(({ pull }) => pull)), async (pulls) => {
    const found = await db.run.groupBy({ by: ["pull", "repo", "jobId"], where: { pull: { in: pulls } } });
    return found;
  });
  const byPull = groupBy(groups, ({ pull }) => pull);
  return ({ repo, pull }) => {
    const fitting = (byPull.get(pull) ?? []).filter((ran) => isSameRepo(ran.repo, repo));
    // Runs that name no repo could be any repo's, so they count only where nothing better is known.
    const certain = fitting.filter((ran) => ran.repo !== null);
    return distinct((certain.length > 0 ? certain : fitting).map(({ jobId }) => jobId));
  };
}

export interface ActivePull extends PullName {
  /** When a run of it last started or finished. */
  activeAt: number;
}

/** The PRs on GitHub that have a real run since a time, the latest first. */
export async function findActivePulls(since: number, jobIds?: readonly number[]): Promise<ActivePull[]> {
  // Naming the jobs, even all of them, lets the index of each one's runs by time pass over the older ones.
  const jobs = jobIds ?? (await findJobs()).map(({ id }) => id);
  // An uploaded or pulled run may come from GitLab, whose numbers mean nothing on GitHub.
  const isOnGitHub = `NOT synthetic AND (origin IN ('bucket', 'import') OR ${contains("url", "'/actions/runs/'")})`;
  const rows = await selectArrays<[string, number, number, number | null]>(
    ["repo, pull", timeCell("started"), timeCell("finished")],
    `(SELECT repo, pull, max(at) AS started, max("finishedAt") AS finished FROM "Run"
      WHERE "jobId" IN ${jsonList("$1", "int")} AND at >= $2 AND pull IS NOT NULL AND repo IS NOT NULL AND ${isOnGitHub}
      GROUP BY repo, pull) active`,
    JSON.stringify(jobs),
    new Date(Math.max(0, since)),
  );
  return rows
    .map(([repo, pull, started, finished]) => ({ repo, pull, activeAt: Math.max(started, finished ?? 0) }))
    .sort((a, b) => b.activeAt - a.activeAt);
}
