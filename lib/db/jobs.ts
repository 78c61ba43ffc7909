import type { JobSummary } from "../domain/job-summary";
import type { JobType } from "../domain/run";
import { database, memoryOf } from "./client";
import { jsonCell, jsonList, selectArrays, selectJson, timeCell } from "./sql";

export interface Job {
  id: number;
  name: string;
  type: JobType;
  repo: string | null;
  synthetic: boolean;
  lastSyncAt: Date | null;
  lastError: string | null;
}

/** A job whose every fetch has failed has no summary yet. */
export type SummarisedJob = Job & { summary: JobSummary | null; revision: number };

type Stamp = [id: number, revision: number, lastSyncAt: number | null, lastError: string | null];
type JobRow = [...Stamp, name: string, type: JobType, repo: string | null, synthetic: unknown, JobSummary | null];

/** A job's other columns change only with its revision. */
const stampColumns = () => ["id, revision", timeCell('"lastSyncAt"'), '"lastError"'];

async function selectJobs(condition: string, value: string): Promise<SummarisedJob[]> {
  const columns = [...stampColumns(), "name, type, repo, synthetic", jsonCell("summary")];
  return (await selectArrays<JobRow>(columns, `"Job" WHERE ${condition}`, value)).map(
    ([id, revision, syncedAt, lastError, name, type, repo, synthetic, summary]) => {
      const lastSyncAt = syncedAt === null ? null : new Date(syncedAt);
      return { id, name, type, repo, synthetic: Boolean(synthetic), lastSyncAt, lastError, summary, revision };
    },
  );
}

/** By name. Only the jobs that have changed since this process last asked are read again. */
async function findEveryJob(): Promise<readonly SummarisedJob[]> {
  const memory = await memoryOf("jobs", () => ({ stamps: "", jobs: [] as SummarisedJob[] }));
  const stamps = await selectJson(stampColumns(), '"Job"');
  if (stamps === memory.stamps) return memory.jobs;

  const known = new Map(memory.jobs.map((job) => [job.id, job]));
  const [jobs, changed] = [[] as SummarisedJob[], [] as number[]];
  for (const [id, revision, syncedAt, lastError] of JSON.parse(stamps) as Stamp[]) {
    const job = known.get(id);
    if (job?.revision !== revision) changed.push(id);
    else if (job.lastError === lastError && (job.lastSyncAt?.getTime() ?? null) === syncedAt) jobs.push(job);
    else jobs.push({ ...job, lastError, lastSyncAt: syncedAt === null ? null : new Date(syncedAt) });
  }
  const all = jobs.concat(await selectJobs(`id IN ${jsonList("$1", "int")}`, JSON.stringify(changed)));
  Object.assign(memory, { stamps, jobs: all.sort((a, b) => (a.name < b.name ? -1 : 1)) });
  return all;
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
