import { setTimeout as sleep } from "node:timers/promises";
import type { PrismaLibSql as Stock } from "@prisma/adapter-libsql";

// The drivers are left out of the pages' build, so that they are those installed for the user's platform.
const { PrismaLibSql } = await import(/* turbopackIgnore: true */ "@prisma/adapter-libsql");

/** How long a writer waits for another's transaction. */
const BUSY_TIMEOUT = 60_000;
const POLL = 5;

type Statement = string | { sql: string };

const isBusy = (error: unknown) => (error as { code?: string }).code === "SQLITE_BUSY";

/** The stock adapter opens a connection for each transaction and never closes it, takes the write lock too late for
 * two processes to share a file, and blocks the whole process while it waits for that lock. This one keeps its one
 * connection, locks at once, and waits on a timer. */
export class SqliteAdapter extends PrismaLibSql {
  override createClient(config: Parameters<Stock["createClient"]>[0]) {
    const client = super.createClient({ ...config, timeout: 0 });
    const execute = client.execute.bind(client);

    async function executeOrReconnect(statement: Statement) {
      try {
        return await execute(statement as never);
      } catch (error) {
        // The driver leaves a refused statement open, and no later transaction on its connection could commit.
        if (isBusy(error)) await client.reconnect();
        throw error;
      }
    }
    client.execute = (statement: Statement) => untilNotBusy(() => executeOrReconnect(statement), 10 * POLL);
    client.transaction = async () => {
      await untilNotBusy(async () => {
        // executeMultiple ends by rolling back whatever is still open, so this only asks whether the lock is free.
        await client.executeMultiple("BEGIN IMMEDIATE");
        await executeOrReconnect("BEGIN IMMEDIATE");
      }, POLL);
      return {
        execute,
        // Its rollback also covers a commit that failed.
        commit: () => client.executeMultiple("COMMIT"),
        rollback: () => client.executeMultiple(""),
      } as never;
    };
    return client;
  }
}

async function untilNotBusy<T>(attempt: () => Promise<T>, pause: number): Promise<T> {
  for (const deadline = performance.now() + BUSY_TIMEOUT; ; await sleep(pause)) {
    try {
      return await attempt();
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
    }
  }
}
