import { PrismaLibSql } from "@prisma/adapter-libsql";

/** How long a writer waits for another process's transaction. */
export const BUSY_TIMEOUT = 60_000;

/** The stock adapter opens a connection for each transaction and never closes it, and takes the write lock too late
 * for two processes to share a file. This one keeps its one connection and locks at once. */
export class SqliteAdapter extends PrismaLibSql {
  override createClient(config: Parameters<PrismaLibSql["createClient"]>[0]) {
    const client = super.createClient(config);
    client.transaction = async () => {
      await client.execute("BEGIN IMMEDIATE");
      return {
        execute: client.execute.bind(client),
        // executeMultiple ends by rolling back whatever is still open, which covers a commit that failed.
        commit: () => client.executeMultiple("COMMIT"),
        rollback: () => client.executeMultiple(""),
      } as never;
    };
    return client;
  }
}
