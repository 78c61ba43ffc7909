import { once } from "node:events";
import type { WorkerUtils } from "graphile-worker";
import pg from "pg";
import { messageOf, Problem } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import { log } from "@/lib/base/log";
import { SCHEMA } from "./queue";

/** After so long without a word, the database takes a worker for dead, and the worker the database. */
const SILENCE = 40 * SECOND;

/** What a worker's connections are called in pg_stat_activity. */
export const applicationName = (workerId: string): string => `flakeproof ${workerId}`;

/** A lock that a worker holds for as long as it lives. By itself the queue would wait four hours for a dead one. */
export class Presence {
  private readonly client: pg.Client;
  /** Rejects when the lock is gone. Others may then take over, so the worker must stop at once. */
  readonly lost: Promise<never>;

  constructor(
    options: pg.ClientConfig,
    private readonly workerId: string,
  ) {
    this.client = new pg.Client({ ...options, query_timeout: SILENCE });
    this.lost = once(this.client, "error").then(([cause]) => {
      throw new Problem("database", `The worker lost the database: ${messageOf(cause)}.`, { cause });
    });
  }

  async announce(): Promise<void> {
    await this.client.connect();
    // A machine that vanishes closes no connection. The first setting came with PostgreSQL 14.
    await this.client.query(
      `SELECT set_config(name, value, false) FROM pg_settings JOIN (VALUES ('idle_session_timeout', $1),
        ('tcp_keepalives_idle', '20'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '4'))
        AS wanted (name, value) USING (name)`,
      [String(SILENCE)],
    );
    await this.client.query("SELECT pg_advisory_lock(hashtextextended($1, 0))", [this.workerId]);
  }

  /** Puts the work of dead workers back on the queue. Calling it is also this worker's sign of life. */
  async freeAbandonedWork(queue: WorkerUtils): Promise<void> {
    const { rows } = await this.client.query<{ id: string }>(
      `SELECT id FROM (SELECT DISTINCT locked_by AS id FROM ${SCHEMA}.jobs WHERE locked_by <> $1 OFFSET 0) AS busy
        WHERE pg_try_advisory_xact_lock(hashtextextended(id, 0))`,
      [this.workerId],
    );
    const dead = rows.map(({ id }) => id);
    if (dead.length === 0) return;
    // One that froze may still hold a transaction open, and with it every other writer.
    await this.client
      .query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = ANY($1)", [
        dead.map(applicationName),
      ])
      .catch((error: unknown) => log.warn(`Could not close a dead worker's connections: ${messageOf(error)}`));
    await queue.forceUnlockWorkers(dead);
    log.info({ event: "takeover", workers: dead }, "Took over the work of a worker that stopped.");
  }
}
