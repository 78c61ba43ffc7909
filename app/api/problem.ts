import { STATUS_CODES } from "node:http";
import { explainFailure } from "@/lib/base/database-fault";
import { isProblem, type ProblemCode } from "@/lib/base/problem";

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

/** Any failure as an RFC 9457 document. What was not foreseen is logged, and not shown. */
export function errorResponse(thrown: unknown): Response {
  const error = explainFailure(thrown);
  if (isProblem(error)) return problemResponse(STATUSES[error.code], error.code, error.message, HEADERS[error.code]);
  console.error(error);
  return problemResponse(500, "internal", "The server could not answer. Its log says why.");
}
