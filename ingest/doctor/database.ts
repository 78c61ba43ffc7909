import { accessSync, constants, existsSync, statSync } from "node:fs";
import path from "node:path";
import { FAULTS, remedyFor } from "@/lib/base/database-fault";
import { plural } from "@/lib/base/format";
import { isProblem, messageOf, systemCodeOf } from "@/lib/base/problem";
import { nameOfDatabase, openConnection, type Connection } from "@/lib/db/connection";
import { databaseLocation, type DatabaseLocation } from "@/lib/db/location";
import { findApplied, readMigrations } from "@/lib/db/migrate";
import { tlsAdvice } from "@/lib/db/postgres-options";
import { findFileFault } from "@/lib/db/write-fault";
import { failed, notTried, ok, warning, type Examination, type Outcome } from "./examination";

type Opened = { connection: Connection; location: DatabaseLocation };

const CHECK_SERVER = "Check the host and the port in DATABASE_URL, and any firewall.";
/** By PostgreSQL's code. */
const ADVICE: Record<string, string> = {
  "28P01": "Check the user and the password in DATABASE_URL.",
  "28000": "Check the user in DATABASE_URL, and the server's pg_hba.conf.",
  "3D000": "Create it, or correct its name in DATABASE_URL.",
  "42501": "Connect as the user that owns flakeproof's tables.",
};

/** It creates no database and applies no migration. */
export async function examineDatabase(exam: Examination, prismaFolder: string): Promise<void> {
  exam.ifSilent = CHECK_SERVER;
  const opened = await exam.check("connection", open);
  if (!opened) return exam.skip(["tables", "writing"], "It needs a connection.");
  exam.ifSilent = "Look for a session that holds a lock.";
  const pending = await exam.check("tables", () => checkTables(opened, prismaFolder));
  if (pending === undefined) exam.skip(["writing"], "It needs the tables.");
  else await exam.check("writing", () => checkWriting(opened, pending));
  // A connection that has stopped answering would not close either.
  opened.connection.close().catch(() => {});
}

function explain(error: unknown, location: DatabaseLocation): Outcome {
  if (isProblem(error)) return failed(error.message);
  const fallback = location.dialect === "postgresql" ? CHECK_SERVER : "Check its path and its permissions.";
  const advice = remedyFor(error) || tlsAdvice(error) || (ADVICE[systemCodeOf(error) ?? ""] ?? fallback);
  return failed(
    `Could not read ${nameOfDatabase(location)}: ${messageOf(error) || systemCodeOf(error)}. ${advice.trim()}`,
  );
}

async function open(): Promise<Outcome & { value?: Opened }> {
  const location = databaseLocation();
  if (location.dialect === "sqlite" && !existsSync(location.file)) return judgeMissing(location.file);
  try {
    const connection = await openConnection(location);
    const value = { connection, location };
    if (location.dialect === "sqlite") {
      // SQLite waits for a lock without letting any timer run.
      await connection.run("PRAGMA busy_timeout = 1000; PRAGMA query_only = ON");
      await connection.rows("SELECT count(*) FROM sqlite_schema");
      return { ...ok(`SQLite, at ${location.file}.`), value };
    }
    const [server] = await connection.rows<{ version: string; ssl: boolean | null }>(
      `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
        (SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()) AS ssl`,
    );
    return { ...ok(`PostgreSQL ${server!.version}, ${server!.ssl ? "with" : "without"} TLS.`), value };
  } catch (error) {
    return explain(error, location);
  }
}

function judgeMissing(file: string): Outcome {
  let folder = path.dirname(file);
  while (!existsSync(folder)) folder = path.dirname(folder);
  return statSync(folder).isDirectory() && isWritable(folder)
    ? notTried(`${file} does not exist yet. The first sync will create it.`)
    : failed(`${file} cannot be created, since ${folder} is not a writable folder. Set another DATABASE_URL.`);
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Hands on how many migrations are still to be applied. */
async function checkTables(
  { connection, location }: Opened,
  prismaFolder: string,
): Promise<Outcome & { value?: number }> {
  const migrations = readMigrations(prismaFolder, location);
  try {
    const pending = migrations.length - (await findApplied(connection, migrations)).length;
    const [count] = await connection.rows<{ jobs: number }>('SELECT CAST(count(*) AS INTEGER) AS jobs FROM "Job"');
    const jobs = `They hold ${plural(count!.jobs, "job")}`;
    const upgrade = `${jobs}, and the next command will apply ${plural(pending, "migration")}. An older release cannot open them then, so back up first.`;
    return { ...(pending > 0 ? warning(upgrade) : ok(`${jobs}, and are up to date.`)), value: pending };
  } catch (error) {
    const isMissing = systemCodeOf(error) === "42P01" || /no such table/.test(messageOf(error));
    if (!isMissing || !messageOf(error).includes("_prisma_migrations")) return explain(error, location);
    return { ...notTried("There are none yet. The first sync will create them."), value: migrations.length };
  }
}

async function checkWriting({ connection, location }: Opened, pending: number): Promise<Outcome> {
  if (location.dialect === "sqlite") {
    // SQLite keeps its journal beside the file.
    const fault = isWritable(path.dirname(location.file)) ? findFileFault(location.file) : "readOnly";
    return fault ? failed(FAULTS[fault]) : ok("The permissions and the free space allow it.");
  }
  const [may] = await connection.rows<Record<"write" | "store" | "migrate" | "queue", boolean | null>>(
    `SELECT current_setting('transaction_read_only') = 'off' AS write,
      has_table_privilege(to_regclass('"Run"'), 'INSERT') AS store,
      has_schema_privilege(current_schema(), 'CREATE') AS migrate,
      to_regnamespace('graphile_worker') IS NOT NULL OR has_database_privilege(current_database(), 'CREATE') AS queue`,
  );
  if (!may!.write) return failed(FAULTS.readOnly);
  if (may!.store === false) return failed(`The user may not store runs. ${ADVICE["42501"]}`);
  if (pending > 0 && !may!.migrate) return failed("The user may not create tables. Grant it CREATE on the schema.");
  if (!may!.queue) return failed("The user may not create the queue's schema. Grant it CREATE on the database.");
  return ok("The user's privileges allow it.");
}
