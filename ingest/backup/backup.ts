import { existsSync } from "node:fs";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { nameOfDatabase, openConnection, type Connection } from "@/lib/db/connection";
import { databaseLocation } from "@/lib/db/location";
import { findApplied, readMigrations } from "@/lib/db/migrate";
import { KIB } from "@/lib/base/limits";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { toIso } from "@/lib/base/time";
import manifest from "../../package.json";
import { FORMAT, FORMAT_VERSION, type End, type Header, type Heading } from "./format";
import { dialectOf, findCarriedTables } from "./tables";

const PIECE = 64 * KIB;

export interface BackupSummary {
  createdAt: string;
  /** By table. */
  rows: Record<string, number>;
}

export const totalOf = (rows: BackupSummary["rows"]): number =>
  Object.values(rows).reduce((sum, count) => sum + count, 0);

/** Writes `DATABASE_URL` as it is at one moment. It migrates nothing, so it is safe to run before an upgrade. */
export async function writeBackup(
  prismaFolder: string,
  output: Writable,
  signal?: AbortSignal,
): Promise<BackupSummary> {
  const location = databaseLocation();
  const dialect = dialectOf(location);
  const nothingThere = () =>
    new Problem(
      "not-found",
      `There is nothing to back up in ${nameOfDatabase(location)}. Check DATABASE_URL and the working directory.`,
    );
  if (location.dialect === "sqlite" && !existsSync(location.file)) throw nothingThere();
  const summary: BackupSummary = { createdAt: toIso(Date.now()), rows: {} };

  async function* lines(db: Connection): AsyncGenerator<string | Header | Heading | End> {
    await db.snapshot();
    if (!(await dialect.tableNames(db)).includes("_prisma_migrations")) throw nothingThere();
    const applied = await findApplied(db, readMigrations(prismaFolder, location));
    const tables = await findCarriedTables(db, dialect, applied);
    const migrations = applied.map(({ name }) => name);
    yield {
      format: FORMAT,
      version: FORMAT_VERSION,
      release: manifest.version,
      createdAt: summary.createdAt,
      migrations,
    };
    for (const table of tables) {
      const columns = table.columns.map(({ name, kind }) => ({ name, kind }));
      yield { table: table.name, columns, lastId: await dialect.lastIdOf(db, table) };
      let count = 0;
      for await (const { line } of db.stream<{ line: string }>(dialect.selectRows(table))) {
        yield line;
        count++;
      }
      summary.rows[table.name] = count;
    }
    yield { rows: totalOf(summary.rows) };
  }

  let db: Connection | undefined;
  try {
    db = await openConnection(location);
    await pipeline(inPieces(lines(db)), createGzip(), output, { signal });
    return summary;
  } catch (cause) {
    if (isProblem(cause)) throw cause;
    const why = signal?.aborted ? "it was interrupted" : messageOf(cause) || systemCodeOf(cause);
    throw new Problem("database", `Could not back up ${nameOfDatabase(location)}: ${why}. No backup was made.`, {
      cause,
    });
  } finally {
    await db?.close();
  }
}

/** Each write to gzip is a trip to another thread, which is too dear for a row. */
async function* inPieces(lines: AsyncIterable<string | object>): AsyncGenerator<string> {
  let piece = "";
  for await (const line of lines) {
    piece += `${typeof line === "string" ? line : JSON.stringify(line)}\n`;
    if (piece.length < PIECE) continue;
    yield piece;
    piece = "";
  }
  yield piece;
}
