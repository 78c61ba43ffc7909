import { hash } from "node:crypto";
import { STATUS_CODES, type IncomingMessage, type ServerResponse } from "node:http";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";
import Negotiator from "negotiator";

/** Anything smaller fits one packet as it is. */
const WORTH_COMPRESSING = 1024;

const COMPRESSORS: Record<string, (body: Buffer) => Promise<Buffer>> = {
  // Brotli's default quality is meant for files that are compressed once.
  br: (body) => promisify(brotliCompress)(body, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } }),
  gzip: promisify(gzip),
};

/** The same RFC 9457 document as the routes give. */
export function sendProblem(response: ServerResponse, status: number, code: string, detail: string): void {
  const body = JSON.stringify({ type: "about:blank", title: STATUS_CODES[status], status, detail, code });
  response.writeHead(status, {
    "content-type": "application/problem+json",
    "content-length": Buffer.byteLength(body),
    "cache-control": "no-cache",
  });
  response.end(body);
}

export function sendWrongMethod(response: ServerResponse, method: string | undefined, allowed: string): void {
  response.setHeader("allow", allowed);
  sendProblem(response, 405, "wrong-method", `This route does not take ${method}. It takes ${allowed}.`);
}

/** Answers a read with its body, compressed if the client can take that, or with 304 if the client has it already. */
export async function sendRead(
  headers: IncomingMessage["headers"],
  response: ServerResponse,
  body: Buffer,
): Promise<void> {
  response.setHeader("cache-control", "no-cache");
  response.setHeader("vary", "Accept-Encoding");
  if (response.statusCode === 200) {
    const tag = `"${hash("sha1", body, "base64url")}"`;
    // Weak, so that it holds for every encoding.
    response.setHeader("etag", `W/${tag}`);
    const held = headers["if-none-match"]?.trim();
    if (held === "*" || held?.includes(tag)) {
      for (const name of ["content-type", "content-length", "content-disposition"]) response.removeHeader(name);
      return void response.writeHead(304).end();
    }
  }
  const encoding = body.length >= WORTH_COMPRESSING ? chooseEncoding(headers) : undefined;
  if (encoding) response.setHeader("content-encoding", encoding);
  const bytes = encoding ? await COMPRESSORS[encoding]!(body) : body;
  response.setHeader("content-length", bytes.length);
  response.end(bytes);
}

const chooseEncoding = (headers: IncomingMessage["headers"]) =>
  new Negotiator({ headers }).encodings(Object.keys(COMPRESSORS))[0];
