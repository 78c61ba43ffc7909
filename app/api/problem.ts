import { STATUS_CODES } from "node:http";
import { explainFault } from "@/lib/base/database-fault";
import { isProblem, messageOf, type ProblemCode } from "@/lib/base/problem";

const STATUSES: Record<ProblemCode, number> = {
  "bad-input": 400,
  unauthorized: 401,
  "writing-off": 403,
  "not-found": 404,
  conflict: 409,
  "over-limit": 413,
  "broken-file": 422,
  "bad-config": 500,
  "source-refused": 502,
  "source-unavailable": 502,
  database: 503,
  busy: 503,
};

const HEADERS: Partial<Record<ProblemCode, Record<string, string>>> = {
  unauthorized: { "www-authenticate": "Bearer" },
  database: { "retry-after": "5" },
  busy: { "retry-after": "5" },
};

export function problemResponse(
  status: number,
  code: string,
  detail: string,
  headers: Record<string, string> = {},
): Response {
  const body = { type: "about:blank", title: STATUS_CODES[status], status, detail, code };
  return Response.json(body, {
    status,
    headers: { "content-type": "application/problem+json", "cache-control": "no-cache", ...headers },
  });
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

/** Any failure as an RFC 9457 document. What was not foreseen is logged, and not shown. */
export function errorResponse(thrown: unknown): Response {
  const error = explainFault(thrown);
  if (isProblem(error)) return problemResponse(STATUSES[error.code], error.code, error.message, HEADERS[error.code]);
  // A client that hangs up during an upload gives the same system codes as a database that does.
  if (isOutage(error) && messageOf(error) !== "aborted") {
    console.error(`The database is not answering: ${messageOf(error).trim().split("\n").at(-1)}`);
    return problemResponse(503, "database", "The database is not answering. Try again shortly.", HEADERS.database);
  }
  console.error(error);
  return problemResponse(500, "internal", "The server could not answer. Its log says why.");
}
