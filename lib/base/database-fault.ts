import { isProblem, messageOf, Problem } from "./problem";

/** What can be wrong with a database, and what to do. Visitors see these, so they name no path or address. */
export const FAULTS = {
  full: "The database's disk is full. What was stored before is safe. Free some space, then try again.",
  readOnly: "The database is read-only, so nothing can be stored. Make it writable, then try again.",
  disk: "The database's disk refused a read or a write, as a full or failing one does. Check it, then try again.",
  damaged:
    'The database file is damaged. Stop the server, and run "flakeproof restore --force BACKUP", or move the file away to start afresh.',
  gone: "The database file was deleted or replaced while in use. Put it back or restore a backup, then restart flakeproof.",
} as const;

export type Fault = keyof typeof FAULTS;

/** By the low byte of SQLite's result code. */
const SQLITE: Record<number, Fault> = { 8: "readOnly", 10: "disk", 11: "damaged", 13: "full", 26: "damaged" };
const POSTGRES: Record<string, Fault> = { "25006": "readOnly", "53100": "full", "58030": "disk" };

/** The drivers and Prisma each keep a code in a place of their own, and wrap one another's errors. */
export function faultOf(error: unknown): Fault | undefined {
  if (typeof error !== "object" || error === null) return undefined;
  const { code, originalCode, rawCode, extendedCode, cause, meta } = error as Record<string, unknown>;
  const sqliteCode = rawCode ?? extendedCode;
  return (
    (typeof sqliteCode === "number" ? SQLITE[sqliteCode & 0xff] : POSTGRES[String(originalCode ?? code)]) ??
    faultOf(cause ?? (meta as { driverAdapterError?: unknown } | undefined)?.driverAdapterError)
  );
}

/** To follow a message that gives the driver's own words. */
export function remedyFor(error: unknown): string {
  const fault = faultOf(error);
  return fault ? ` ${FAULTS[fault]}` : "";
}

export const faultProblem = (fault: Fault, cause?: unknown): Problem =>
  new Problem("database", FAULTS[fault], { cause });

/** The error as a Problem if it is a fault of the database, and otherwise as it is. */
export function explainFault(error: unknown): unknown {
  const fault = isProblem(error) ? undefined : faultOf(error);
  return fault ? faultProblem(fault, error) : error;
}

/** How the driver, Prisma and PostgreSQL each say that the server is down, restarting, or out of connections. */
const OUTAGE_CODE = /^(P100[0-3]|P1008|P1017|P2024|P2037|08\w{3}|53300|57P0\d|ECONN\w+|EPIPE|E\w+UNREACH|EAI_AGAIN)$/;
const OUTAGE_TEXT = /Connection terminated|is not queryable|timeout exceeded when trying to connect/;

function isOutage(error: unknown): boolean {
  if (typeof error !== "object" || error === null) return false;
  const { code, originalCode, kind, message, cause, meta } = error as Record<string, unknown>;
  return (
    [code, originalCode].some((value) => OUTAGE_CODE.test(String(value))) ||
    ["DatabaseNotReachable", "ConnectionClosed", "SocketTimeout"].includes(String(kind)) ||
    OUTAGE_TEXT.test(String(message)) ||
    isOutage(cause ?? (meta as { driverAdapterError?: unknown } | undefined)?.driverAdapterError)
  );
}

/** The same for a server's work, where a lost connection can only be the database's. That is logged. */
export function explainFailure(thrown: unknown): unknown {
  const error = explainFault(thrown);
  // A client that hangs up during an upload gives the same system codes as a database that does.
  if (isProblem(error) || !isOutage(error) || messageOf(error) === "aborted") return error;
  console.error(`The database is not answering: ${messageOf(error).trim().split("\n").at(-1)}`);
  return new Problem("database", "The database is not answering. Try again shortly.", { cause: error });
}
