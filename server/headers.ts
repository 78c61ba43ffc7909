import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";

/** Styles may be inline, because charts place their marks with style attributes. */
const POLICY = [
  "default-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

const isRead = (method: string | undefined): boolean => method === "GET" || method === "HEAD";

export function setSecurityHeaders(request: IncomingMessage, response: ServerResponse): void {
  const policy = `script-src 'self' 'nonce-${randomBytes(16).toString("base64")}'; ${POLICY}`;
  // Next takes the nonce for its scripts from the request.
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");
}

/** Whether a browser is asking if a page on another origin may read. */
export const isReadPreflight = ({ method, headers }: IncomingMessage): boolean =>
  method === "OPTIONS" && isRead(headers["access-control-request-method"]);

/** Writes get none of these headers, and so stay closed to other origins. */
export function openReadsToOtherOrigins(request: IncomingMessage, response: ServerResponse): void {
  if (isRead(request.method)) {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-expose-headers", "ETag, Retry-After, Content-Disposition");
  } else if (isReadPreflight(request)) {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-methods", "GET, HEAD");
    response.setHeader("access-control-allow-headers", "If-None-Match, Cache-Control, Content-Type");
    response.setHeader("access-control-max-age", "7200");
  }
}
