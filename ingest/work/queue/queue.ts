import { Logger, makeWorkerUtils, type WorkerUtils } from "graphile-worker";
import pg from "pg";
import { currentName, type Config } from "@/lib/config";
import { shortHash } from "@/lib/base/hash";
import { log } from "@/lib/base/log";
import { postgresOptions } from "@/lib/db/postgres-options";

/** graphile-worker's tables are in this schema, apart from ours. They hold nothing that needs a backup. */
export const SCHEMA = "graphile_worker";
/** The lowest goes first. Shares count up from 0. */
export const PRIORITY = { round: -2, task: -1 };
/** Each takeover uses one, so work that kills its worker is not passed round for ever. */
export const MAX_ATTEMPTS = 5;

/** Whatever matters of a failure is logged by the work itself. */
export const logger = new Logger(() => (level, message) => log.debug({ queue: level }, message));

/** graphile-worker runs the entries of one named queue one at a time, however many workers there are. */
export const queueOfJob = (job: string, config: Config): string => `job ${shortHash(currentName(job, config))}`;

export async function openPool(url: string): Promise<pg.Pool> {
  const pool = new pg.Pool({ ...(await postgresOptions(url)), max: 4 });
  // A connection that breaks is replaced, and any query on it fails by itself.
  const note = (error: Error) => log.debug(`A connection to the queue broke: ${error.message}`);
  return pool.on("error", note).on("connect", (client) => client.on("error", note));
}

/** Creates the queue's tables if they are missing. */
export const openQueue = (pgPool: pg.Pool): Promise<WorkerUtils> => makeWorkerUtils({ pgPool, logger, schema: SCHEMA });

export async function query<Row extends object>(queue: WorkerUtils, sql: string, ...values: unknown[]): Promise<Row[]> {
  return (await queue.withPgClient((client) => client.query<Row>(sql, values))).rows;
}
