import type { Range } from "@/lib/contracts/common";
import {
  countOutcomes,
  LOST_AFTER,
  oldestFirst,
  outcomeOf,
  wasKnownBy,
  type Labels,
  type Outcome,
  type OutcomeCounts,
  type Result,
  type Run,
} from "@/lib/domain/run/run";
import type { Prisma } from "@/lib/generated/sqlite/client";
import { database, inChunks } from "./client";
import { rememberOfJob } from "./job-memory";
import type { Job } from "./jobs";
import { jsonCell, jsonList, selectArrays, startedIn, timeCell, where } from "./sql";

const COLUMNS = {
  id: true,
  jobId: true,
  buildId: true,
  at: true,
  startedAt: true,
  finishedAt: true,
  type: true,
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
  // Implied by what follows, but only this lets the index start at the position.
  at: { [`${direction}e`]: new Date(at) },
  OR: [{ at: { [direction]: new Date(at) } }, { at: new Date(at), buildId: { [direction]: buildId } }],
});

const finishedBy = ({ asOf }: Range): Prisma.RunWhereInput =>
  asOf === undefined ? {} : { OR: [{ finishedAt: null }, { finishedAt: { lte: new Date(asOf) } }] };

function withOutcome(outcome: Outcome): Prisma.RunWhereInput {
  if (outcome !== "running" && outcome !== "lost") return { result: outcome };
  return { result: null, at: { [outcome === "lost" ? "lte" : "gt"]: new Date(Date.now() - LOST_AFTER) } };
}

type Cells<Keys extends (keyof StoredRun)[]> = { [Index in keyof Keys]: StoredRun[Keys[Index]] };
type RunRow = [
  ...Cells<["id", "jobId", "buildId", "failureKind", "repo", "branch", "pull", "commit", "head", "url"]>,
  ...Cells<["timeoutSeconds", "at", "startedAt", "finishedAt", "labels"]>,
  result: Result | null,
  batch: string | null,
  synthetic: boolean | number,
  type: Run["type"],
];

/** Oldest first. A history can be long, so this goes around Prisma's mapping of rows. */
async function selectRuns(source: string, ...values: unknown[]): Promise<StoredRun[]> {
  const columns = [
    'id, "jobId", "buildId", "failureKind", repo, branch, pull, "commit", head, url, "timeoutSeconds"',
    ...["at", '"startedAt"', '"finishedAt"'].map(timeCell),
    jsonCell("labels"),
    "result, batch, synthetic, type",
  ];
  const now = Date.now();
  const toStoredRun = (row: RunRow): StoredRun => ({
    id: row[0],
    jobId: row[1],
    buildId: row[2],
    failureKind: row[3],
    repo: row[4],
    branch: row[5],
    pull: row[6],
    commit: row[7],
    head: row[8],
    url: row[9],
    timeoutSeconds: row[10],
    at: row[11],
    startedAt: row[12],
    finishedAt: row[13],
    labels: row[14],
    outcome: outcomeOf(row[15], row[11], now),
    batch: row[16]?.split(",").map(Number) ?? [],
    synthetic: Boolean(row[17]),
    type: row[18],
  });
  return (await selectArrays<RunRow>(columns, source, ...values)).map(toStoredRun).sort(oldestFirst);
}

/** Oldest first. */
export async function findRuns(jobId: number, range: Range = {}): Promise<StoredRun[]> {
  const [clause, ...values] = where({ '"jobId" = ?': jobId, ...startedIn(range) });
  return (await selectRuns(`"Run" ${clause}`, ...values)).filter((run) => wasKnownBy(run, range.asOf));
}

/** All of a job's runs, oldest first. */
export async function findHistory(job: Job): Promise<StoredRun[]> {
  const now = Date.now();
  // A run becomes lost by the clock alone.
  return (await rememberOfJob(job, "runs", () => findRuns(job.id))).map((run) =>
    run.outcome === "running" ? { ...run, outcome: outcomeOf(null, run.at, now) } : run,
  );
}

/** The newest `count` runs in a range, oldest first, and how many older ones it holds. */
export async function findLastRuns(jobId: number, range: Range, count: number) {
  const [clause, ...values] = where({ '"jobId" = ?': jobId, ...startedIn(range) });
  const newest = `SELECT * FROM "Run" ${clause} ORDER BY at DESC, length("buildId") DESC, "buildId" DESC`;
  const runs = await selectRuns(`(${newest} LIMIT $${values.length + 1}) newest`, ...values, count);
  const inRange = runs.length < count ? 0 : await (await database()).run.count({ where: { jobId, at: within(range) } });
  return { runs, older: Math.max(0, inRange - runs.length) };
}

export async function countRuns(jobId: number, range: Range): Promise<OutcomeCounts> {
  if (range.asOf !== undefined) return countOutcomes(await findRuns(jobId, range));
  const [clause, ...values] = where({ '"jobId" = ?': jobId, ...startedIn(range) });
  const rows = await selectArrays<[Result | null, number]>(["result", timeCell("at")], `"Run" ${clause}`, ...values);
  const now = Date.now();
  return countOutcomes(rows.map(([result, at]) => ({ outcome: outcomeOf(result, at, now) })));
}

export async function findRunsById(ids: readonly number[]): Promise<StoredRun[]> {
  const source = `"Run" WHERE id IN ${jsonList("$1", "int")}`;
  return (await inChunks(ids, (chunk) => selectRuns(source, JSON.stringify(chunk)))).sort(oldestFirst);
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
  const filter = {
    jobId,
    buildId,
    pull,
    branch,
    at: within(range),
    AND: [outcome ? withOutcome(outcome) : {}, olderThan ? beyond("lt", olderThan) : {}, finishedBy(range)],
  };
  const db = await database();
  return (await db.run.findMany({ where: filter, select: COLUMNS, orderBy: [...NEWEST_FIRST], take })).map(toRun);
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
