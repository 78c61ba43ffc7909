import { Numbering } from "@/lib/base/numbering";
import { timeOn, type Clock } from "@/lib/base/time";
import type { Range } from "@/lib/contracts/common";
import {
  LOST_AFTER,
  oldestFirst,
  outcomeOf,
  wasKnownBy,
  type Labels,
  type Outcome,
  type Result,
  type Run,
} from "@/lib/domain/run/run";
import { database, inChunks } from "./client";
import { bytewise, jsonList, selectArrays, startedIn, textCell, timeCell, where } from "./sql";

export type StoredRun = Run & { jobId: number };
/** A place in a job's history. */
export type RunPosition = Pick<Run, "at" | "buildId">;

/** The order of `oldestFirst`, in SQL. */
const orderKeys = () => ["at", 'length("buildId")', bytewise('"buildId"')];
export const runOrder = (direction: "ASC" | "DESC"): string =>
  `ORDER BY ${orderKeys().map((key) => `${key} ${direction}`)}`;

/** The runs that come before or after a position in that order. The first comparison lets the index start there. */
const beyond = (direction: "<" | ">", position?: RunPosition) => ({
  [`at ${direction}= ? AND (${orderKeys()}) ${direction} (?, length(CAST(? AS TEXT)), ?)`]: position && [
    new Date(position.at),
    new Date(position.at),
    position.buildId,
    position.buildId,
  ],
});

type Cells<Keys extends (keyof StoredRun)[]> = { [Index in keyof Keys]: StoredRun[Keys[Index]] };
type RunRow = [
  ...Cells<["id", "jobId", "buildId", "failureKind", "repo", "branch", "pull", "commit", "head", "url"]>,
  ...Cells<["timeoutSeconds", "at", "startedAt", "finishedAt", "storedAt"]>,
  labels: string,
  result: Result | null,
  batch: string | null,
  synthetic: boolean | number,
  type: Run["type"],
  origin: Run["origin"],
];

const NO_BATCH: number[] = [];

/** Many runs are held at once, and most of them repeat a few names, commits and labels, which they therefore share. */
function runMaker(now: number): (row: RunRow) => StoredRun {
  const [texts, labels] = [new Numbering<string | null>(), new Numbering<Labels>()];
  const shared = (text: string | null) => texts.values[texts.numberOf(text, () => text)] ?? null;
  return (row) => ({
    id: row[0],
    jobId: row[1],
    buildId: row[2],
    failureKind: row[3],
    repo: shared(row[4]),
    branch: shared(row[5]),
    pull: row[6],
    commit: shared(row[7]),
    head: row[8],
    url: row[9],
    timeoutSeconds: row[10],
    at: row[11],
    startedAt: row[12],
    finishedAt: row[13],
    storedAt: row[14],
    labels: labels.values[labels.numberOf(row[15], () => JSON.parse(row[15]) as Labels)]!,
    outcome: outcomeOf(row[16], row[11], now),
    batch: row[17]?.split(",").map(Number) ?? NO_BATCH,
    synthetic: Boolean(row[18]),
    type: row[19],
    origin: row[20],
  });
}

/** Every run is read through this, oldest first. A history can be long, so it goes around Prisma's mapping of rows. */
async function selectRuns(clock: Clock, source: string, ...values: unknown[]): Promise<StoredRun[]> {
  const columns = [
    'id, "jobId", "buildId", "failureKind", repo, branch, pull, "commit", head, url, "timeoutSeconds"',
    ...["at", '"startedAt"', '"finishedAt"', '"storedAt"'].map(timeCell),
    textCell("labels"),
    "result, batch, synthetic, type, origin",
  ];
  const toRun = runMaker(timeOn(clock));
  return (await selectArrays<RunRow>(columns, source, ...values))
    .map(toRun)
    .sort((a, b) => oldestFirst(a, b) || a.id - b.id);
}

/** Oldest first. */
export async function findRuns(clock: Clock, jobId: number, range: Range = {}): Promise<StoredRun[]> {
  const [clause, ...values] = where({ '"jobId" = ?': jobId, ...startedIn(range) });
  return (await selectRuns(clock, `"Run" ${clause}`, ...values)).filter((run) => wasKnownBy(run, range.asOf));
}

/** The newest `count` runs in a range, oldest first, and how many older ones it holds. */
export async function findLastRuns(clock: Clock, jobId: number, { from, to }: Range, count: number) {
  const runs = (await findNewestRuns(clock, { jobId, from, to }, count)).reverse();
  if (runs.length < count) return { runs, older: 0 };
  const [clause, ...values] = where({ '"jobId" = ?': jobId, ...startedIn({ from, to }) });
  const [row] = await selectArrays<[number]>(["runs"], `(SELECT count(*) AS runs FROM "Run" ${clause}) t`, ...values);
  return { runs, older: Math.max(0, row![0] - runs.length) };
}

export const finishedBy = ({ asOf }: Range) => ({
  'coalesce("finishedAt", at) <= ?': asOf === undefined ? undefined : new Date(asOf),
});

/** Oldest first. */
export async function findRunsById(clock: Clock, ids: readonly number[]): Promise<StoredRun[]> {
  const source = `"Run" WHERE id IN ${jsonList("$1", "int")}`;
  return (await inChunks(ids, (chunk) => selectRuns(clock, source, JSON.stringify(chunk)))).sort(oldestFirst);
}

export interface RunFilter extends Range {
  jobId?: number;
  buildId?: string;
  outcome?: Outcome;
  pull?: number;
  branch?: string;
  olderThan?: RunPosition;
}

function withOutcome(outcome: Outcome | undefined, now: number) {
  if (outcome !== "running" && outcome !== "lost") return { "CAST(result AS TEXT) = ?": outcome };
  return { [`result IS NULL AND at ${outcome === "lost" ? "<=" : ">"} ?`]: new Date(now - LOST_AFTER) };
}

/** Newest first. */
export async function findNewestRuns(clock: Clock, filter: RunFilter, count: number): Promise<StoredRun[]> {
  const [clause, ...values] = where({
    '"jobId" = ?': filter.jobId,
    '"buildId" = ?': filter.buildId,
    "pull = ?": filter.pull,
    "branch = ?": filter.branch,
    ...startedIn(filter),
    ...finishedBy(filter),
    ...withOutcome(filter.outcome, timeOn(clock)),
    ...beyond("<", filter.olderThan),
  });
  const newest = `SELECT * FROM "Run" ${clause} ${runOrder("DESC")}, id DESC LIMIT $${values.length + 1}`;
  return (await selectRuns(clock, `(${newest}) newest`, ...values, count)).reverse();
}

export async function findRun(clock: Clock, jobId: number, buildId: string) {
  const [run] = await selectRuns(clock, '"Run" WHERE "jobId" = $1 AND "buildId" = $2', jobId, buildId);
  const select = { origin: true, required: true, context: true, rerunCommand: true, description: true };
  const extras = run && (await (await database()).run.findUnique({ where: { id: run.id }, select }));
  return run && extras ? { run, extras } : null;
}

/** The build IDs of the runs on either side of this one. */
export async function findNeighbours(run: StoredRun): Promise<{ previous: string | null; next: string | null }> {
  async function nearest(direction: "<" | ">") {
    const [clause, ...values] = where({ '"jobId" = ?': run.jobId, ...beyond(direction, run) });
    const source = `(SELECT "buildId" FROM "Run" ${clause} ${runOrder(direction === "<" ? "DESC" : "ASC")} LIMIT 1) nearest`;
    return (await selectArrays<[string]>(['"buildId"'], source, ...values))[0]?.[0] ?? null;
  }
  return { previous: await nearest("<"), next: await nearest(">") };
}

/** Whether some commit was tested both by one of these jobs and by one of the others. */
export async function shareCommit(jobIds: readonly number[], otherIds: readonly number[]): Promise<boolean> {
  const commitsOf = (list: string) => `SELECT "commit" FROM "Run" WHERE "jobId" IN ${jsonList(list, "int")}`;
  const source = `(${commitsOf("$2")} AND "commit" IN (${commitsOf("$1")}) LIMIT 1) shared`;
  return (await selectArrays(['"commit"'], source, JSON.stringify(jobIds), JSON.stringify(otherIds))).length > 0;
}
