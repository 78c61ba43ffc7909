import type { Range } from "../contracts/common";
import { LOST_AFTER, oldestFirst, outcomeOf, type Labels, type Outcome, type Run } from "../domain/run";
import type { Prisma } from "../generated/sqlite/client";
import { database, inChunks } from "./client";

const COLUMNS = {
  id: true,
  jobId: true,
  buildId: true,
  at: true,
  startedAt: true,
  finishedAt: true,
  result: true,
  failureKind: true,
  repo: true,
  branch: true,
  pull: true,
  batch: true,
  commit: true,
  head: true,
  url: true,
  labels: true,
  timeoutSeconds: true,
  synthetic: true,
} as const;
const NEWEST_FIRST = [{ at: "desc" }, { buildId: "desc" }] as const satisfies Prisma.RunOrderByWithRelationInput[];

export type StoredRun = Run & { jobId: number };
/** A place in a job's history. */
export type RunPosition = Pick<Run, "at" | "buildId">;

function toRun({ result, ...row }: Prisma.RunGetPayload<{ select: typeof COLUMNS }>): StoredRun {
  return {
    ...row,
    at: row.at.getTime(),
    startedAt: row.startedAt?.getTime() ?? null,
    finishedAt: row.finishedAt?.getTime() ?? null,
    outcome: outcomeOf(result, row.at.getTime(), Date.now()),
    batch: row.batch?.split(",").map(Number) ?? [],
    labels: row.labels as Labels,
  };
}

export const within = ({ from, to }: Range) => ({
  gte: from === undefined ? undefined : new Date(from),
  lte: to === undefined ? undefined : new Date(to),
});

const beyond = (direction: "lt" | "gt", { at, buildId }: RunPosition) => ({
  OR: [{ at: { [direction]: new Date(at) } }, { at: new Date(at), buildId: { [direction]: buildId } }],
});

function withOutcome(outcome: Outcome): Prisma.RunWhereInput {
  if (outcome !== "running" && outcome !== "lost") return { result: outcome };
  return { result: null, at: { [outcome === "lost" ? "lte" : "gt"]: new Date(Date.now() - LOST_AFTER) } };
}

/** Oldest first. */
export async function findRuns(jobId: number, range: Range = {}): Promise<StoredRun[]> {
  const rows = await (await database()).run.findMany({ where: { jobId, at: within(range) }, select: COLUMNS });
  return rows.map(toRun).sort(oldestFirst);
}

export async function findRunsById(ids: readonly number[]): Promise<StoredRun[]> {
  const db = await database();
  return (await inChunks(ids, (chunk) => db.run.findMany({ where: { id: { in: chunk } }, select: COLUMNS })))
    .map(toRun)
    .sort(oldestFirst);
}

export interface RunFilter extends Range {
  jobId?: number;
  buildId?: string;
  outcome?: Outcome;
  pull?: number;
  branch?: string;
  olderThan?: RunPosition;
}

export async function findNewestRuns(
  { jobId, buildId, outcome, pull, branch, olderThan, ...range }: RunFilter,
  take: number,
): Promise<StoredRun[]> {
  const where = {
    jobId,
    buildId,
    pull,
    branch,
    at: within(range),
    AND: [outcome ? withOutcome(outcome) : {}, olderThan ? beyond("lt", olderThan) : {}],
  };
  return (await (await database()).run.findMany({ where, select: COLUMNS, orderBy: [...NEWEST_FIRST], take })).map(
    toRun,
  );
}

export async function findRun(jobId: number, buildId: string) {
  const row = await (
    await database()
  ).run.findUnique({
    where: { jobId_buildId: { jobId, buildId } },
    select: { ...COLUMNS, origin: true, required: true, context: true, rerunCommand: true, description: true },
  });
  if (!row) return null;
  const { origin, required, context, rerunCommand, description, ...run } = row;
  return { run: toRun(run), extras: { origin, required, context, rerunCommand, description } };
}

export async function findNeighbours(run: StoredRun): Promise<{ previous: string | null; next: string | null }> {
  const db = await database();
  const nearest = async (direction: "lt" | "gt") => {
    const order = direction === "lt" ? "desc" : "asc";
    const where = { jobId: run.jobId, ...beyond(direction, run) };
    return (
      (await db.run.findFirst({ where, orderBy: [{ at: order }, { buildId: order }], select: { buildId: true } }))
        ?.buildId ?? null
    );
  };
  return { previous: await nearest("lt"), next: await nearest("gt") };
}

/** The jobs that have run on a PR with this number, and in which repo. */
export async function findJobsOfPull(pull: number) {
  return (await database()).run.groupBy({ by: ["jobId", "repo"], where: { pull } });
}
