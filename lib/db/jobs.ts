import type { JobSummary } from "../domain/job-summary";
import type { JobType } from "../domain/run";
import { database } from "./client";

const COLUMNS = {
  id: true,
  name: true,
  type: true,
  repo: true,
  synthetic: true,
  lastSyncAt: true,
  lastError: true,
} as const;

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
export type SummarisedJob = Job & { summary: JobSummary | null };

export async function findJobs(): Promise<Job[]> {
  return (await database()).job.findMany({ select: COLUMNS, orderBy: { name: "asc" } });
}

export async function findSummarisedJobs(name?: string): Promise<SummarisedJob[]> {
  const jobs = await (await database()).job.findMany({ where: { name }, select: { ...COLUMNS, summary: true } });
  return jobs as SummarisedJob[];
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
