import type { JobSummary } from "@/lib/domain/run/job-summary";
import type { JobType } from "@/lib/domain/run/run";
import { database, memoryOf } from "./client";
import { jsonCell, jsonList, selectArrays, selectJson, timeCell } from "./sql";

export interface Job {
  id: number;
  name: string;
  type: JobType;
  repo: string | null;
  synthetic: boolean;
  revision: number;
  /** Revisions can be compared only within one generation. A restore starts another. */
  generation: string;
}

/** A job whose every fetch has failed has no summary yet. */
export type SummarisedJob = Job & { summary: JobSummary | null };

/** Migrations are recorded under random IDs, and anew when a backup is restored. */
const GENERATION = "(SELECT min(id) FROM _prisma_migrations)";

type JobRow = [
  id: number,
  generation: string,
  revision: number,
  name: string,
  JobType,
  repo: string | null,
  unknown,
  JobSummary | null,
];

async function selectJobs(condition: string, value: string): Promise<SummarisedJob[]> {
  const columns = ["id", GENERATION, "revision, name, type, repo, synthetic", jsonCell("summary")];
  const rows = await selectArrays<JobRow>(columns, `"Job" WHERE ${condition}`, value);
  return rows.map(([id, generation, revision, name, type, repo, synthetic, summary]) => {
    return { id, name, type, repo, synthetic: Boolean(synthetic), summary, revision, generation };
  });
}

/** By name. These columns change only with a job's revision, so a process reads again only the jobs that have changed. */
async function findEveryJob(): Promise<readonly SummarisedJob[]> {
  const memory = await memoryOf("jobs", () => ({ version: "", jobs: [] as SummarisedJob[] }));
  // Revisions and new IDs only ever rise, so no change leaves all three as they were.
  const totals = '(SELECT count(*) AS jobs, sum(revision) AS revisions, max(id) AS newest FROM "Job") totals';
  const version = await selectJson([GENERATION, "jobs, revisions, newest"], totals);
  if (version === memory.version) return memory.jobs;

  const [[generation]] = JSON.parse(version) as [[string]];
  const revisions = new Map(await selectArrays<[number, number]>(["id, revision"], '"Job"'));
  const same = memory.jobs.filter((job) => job.generation === generation && revisions.get(job.id) === job.revision);
  for (const { id } of same) revisions.delete(id);
  const changed = await selectJobs(`id IN ${jsonList("$1", "int")}`, JSON.stringify([...revisions.keys()]));
  const jobs = same.concat(changed).sort((a, b) => (a.name < b.name ? -1 : 1));
  Object.assign(memory, { version, jobs });
  return jobs;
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

export const findJobs = (): Promise<Job[]> => findSummarisedJobs();

export async function findSummarisedJobs(name?: string): Promise<SummarisedJob[]> {
  return name === undefined ? [...(await findEveryJob())] : selectJobs("name = $1", name);
}

export async function findSources() {
  return (await database()).source.findMany({ orderBy: { url: "asc" } });
}

/** `null` if runs have been stored since they were last worked out. */
export async function findChangePoints(jobId: number): Promise<unknown> {
  const job = await (
    await database()
  ).job.findUnique({ where: { id: jobId }, select: { revision: true, analysed: true, changePoints: true } });
  return job && job.revision === job.analysed ? job.changePoints : null;
}
