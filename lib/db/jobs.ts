import { randomInt } from "node:crypto";
import type { JobType } from "@/lib/domain/run/run";
import { database, memoryOf, type Database } from "./client";
import { oncePerAnswer } from "@/lib/base/one-answer";
import { jsonList, jsonRows, selectArrays, selectLists, timeCell } from "./sql";

export interface Job {
  id: number;
  name: string;
  type: JobType;
  repo: string | null;
  synthetic: boolean;
  runCount: number;
  /** The starts of its oldest and newest runs. A job whose every fetch has failed has none yet. */
  oldestAt: number | null;
  newestAt: number | null;
  /** Replaced by whatever changes its runs, tests or failures. Versions are equal or not, and have no order. */
  version: number;
  /** Versions can be compared only within one generation. A restore starts another. */
  generation: string;
}

/** Random, since a counter would give out the same numbers again after the database was rolled back, for other runs. */
export const newVersion = (): number => randomInt(1, 2 ** 30);

/** Migrations are recorded under random IDs, and anew when a backup is restored. */
const GENERATION = "(SELECT min(id) FROM _prisma_migrations)";

type JobRow = [
  id: number,
  generation: string,
  version: number,
  name: string,
  JobType,
  repo: string | null,
  unknown,
  runCount: number,
  oldestAt: number | null,
  newestAt: number | null,
];

async function selectJobs(condition: string, value: string): Promise<Job[]> {
  const columns = [
    "id",
    GENERATION,
    "revision, name, type, repo, synthetic",
    '"runCount"',
    timeCell('"oldestAt"'),
    timeCell('"newestAt"'),
  ];
  const rows = await selectArrays<JobRow>(columns, `"Job" WHERE ${condition}`, value);
  return rows.map(([id, generation, version, name, type, repo, synthetic, runCount, oldestAt, newestAt]) => {
    return { id, name, type, repo, synthetic: Boolean(synthetic), runCount, oldestAt, newestAt, version, generation };
  });
}

export const findJobsById = (ids: readonly number[]): Promise<Job[]> =>
  selectJobs(`id IN ${jsonList("$1", "int")}`, JSON.stringify(ids));

/** By name. These columns change only with a job's version, so a process reads again only the jobs that have changed. */
const findEveryJob = oncePerAnswer(async (): Promise<readonly Job[]> => {
  const memory = await memoryOf("jobs", () => ({ stamp: "", jobs: [] as Job[] }));
  const stamp = await findJobsStamp();
  if (stamp === memory.stamp) return memory.jobs;

  const [[generation]] = JSON.parse(stamp) as [[string]];
  const versions = new Map(await selectArrays<[number, number]>(["id, revision"], '"Job"'));
  const same = memory.jobs.filter((job) => job.generation === generation && versions.get(job.id) === job.version);
  for (const { id } of same) versions.delete(id);
  const changed = await findJobsById([...versions.keys()]);
  const jobs = same.concat(changed).sort((a, b) => (a.name < b.name ? -1 : 1));
  Object.assign(memory, { stamp, jobs });
  return jobs;
});

/** A text that changes whenever any job does. Versions are random, so their sum changes with them. */
export async function findJobsStamp(db?: Database): Promise<string> {
  const totals = '(SELECT count(*) AS jobs, sum(revision) AS versions, max(id) AS newest FROM "Job") totals';
  return JSON.stringify(
    (await selectLists(db ?? (await database()), [jsonRows([GENERATION, "jobs, versions, newest"], totals)]))[0],
  );
}

export interface SyncState {
  lastSyncAt: number | null;
  lastError: string | null;
}

/** By job ID. */
export async function findSyncStates(jobs: readonly Job[]): Promise<Map<number, SyncState>> {
  const rows = await selectArrays<[number, number | null, string | null]>(
    ["id", timeCell('"lastSyncAt"'), '"lastError"'],
    `"Job" WHERE id IN ${jsonList("$1", "int")}`,
    JSON.stringify(jobs.map(({ id }) => id)),
  );
  return new Map(rows.map(([id, lastSyncAt, lastError]) => [id, { lastSyncAt, lastError }]));
}

export async function findJobs(name?: string): Promise<readonly Job[]> {
  return name === undefined ? findEveryJob() : selectJobs("name = $1", name);
}

export async function findSources() {
  return (await database()).source.findMany({ orderBy: { url: "asc" } });
}

/** How many jobs of each source had an error in their last sync. */
export async function countJobErrors(): Promise<Map<string | null, number>> {
  const db = await database();
  const groups = await db.job.groupBy({ by: ["source"], where: { lastError: { not: null } }, _count: true });
  return new Map(groups.map(({ source, _count }) => [source, _count]));
}
