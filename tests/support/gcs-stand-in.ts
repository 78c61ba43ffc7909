import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type OutgoingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

const MAX_PAGE = 1000;
const LARGE_FILE = 100_000;
const DRIP_EVERY = 50;
const MAX_GLOB_BYTES = 1024;
const ROUTE = /^(?:\/download)?\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/;
const REASONS: Record<number, string> = {
  400: "required",
  401: "required",
  403: "forbidden",
  404: "notFound",
  429: "rateLimitExceeded",
};

/** Whole answers with status 200, as a gateway or a broken cache gives them. */
const WRONG_BODIES = {
  html: () => withLength("text/html", Buffer.from("<html><body>Please sign in to the network.</body></html>")),
  empty: ({ headers }: Answer) => withBody(headers, Buffer.alloc(0)),
  short: ({ headers, body }: Answer) => withBody(headers, body.subarray(0, body.length >> 1)),
  garbled: ({ headers, body }: Answer) => withBody(headers, Buffer.alloc(body.length, " ")),
};

type Fault =
  number | "reset" | "cut" | "silence" | "stall" | "drip" | "same token" | "endless" | keyof typeof WRONG_BODIES | void;
type Access = { token?: string; denies?: "list" | "read"; requesterPays?: boolean };
type Answer = { status?: number; headers: OutgoingHttpHeaders; body: Buffer };
type Fields = Record<string, unknown>;
type EdgeCache = Map<string, Buffer>;

export interface GcsRequest {
  number: number;
  kind: "list" | "read";
  bucket: string;
  /** The object, or a listing's prefix. */
  name: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  fault?: Fault;
  status?: number;
  /** Of the answer's body. */
  bytes?: number;
  /** How many names a listing had to go through. A glob spares the server none of them. */
  namesWalked?: number;
}

interface Options {
  root: string;
  /** The most entries on a page. */
  pageSize: number;
  /** Every page is preceded by an empty one with a token. */
  emptyPages?: boolean;
  /** The metadata key under which an alias repeats its target, or `null` for none. */
  linkKey: string | null;
  /** Whether an object, gzipped on disk, has `contentEncoding: gzip`. */
  isGzipEncoded?(name: string): boolean;
  /** As behind a proxy that unpacks gzip-encoded objects, and packs the others. */
  recodes?: boolean;
  /** As behind a proxy that drops the header. */
  ignoresRange?: boolean;
  /** As some proxies do. */
  refusesRange?: boolean;
  /** Changes a request's parameters before it is answered, as an emulator that misreads or ignores one does. */
  misreads?(query: Record<string, string>): void;
  /** By bucket. One that is not named is public. */
  access: Record<string, Access>;
  /** A number is an HTTP status. */
  faults?(request: GcsRequest): Fault | Promise<Fault>;
}

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The GCS JSON API on loopback, serving each folder of `root` as a bucket. Options may be changed while it runs. */
export async function startGcs(given: Partial<Options> & Pick<Options, "root">) {
  const options: Options = { pageSize: MAX_PAGE, linkKey: "x-goog-meta-link", access: {}, ...given };
  const requests: GcsRequest[] = [];
  const edgeCache: EdgeCache = new Map();
  const load = { now: 0, peak: 0 };

  const server = createServer(async (incoming, response) => {
    load.peak = Math.max(load.peak, ++load.now);
    response.once("close", () => load.now--);
    const url = new URL(incoming.url!, "http://127.0.0.1");
    const [, bucket = "", object] = (ROUTE.exec(url.pathname) ?? []).map((part) => part && decodeURIComponent(part));
    const query = Object.fromEntries(url.searchParams);
    options.misreads?.(query);
    const request: GcsRequest = {
      number: requests.length + 1,
      kind: object ? "read" : "list",
      bucket,
      name: object ?? query.prefix ?? "",
      query,
      headers: incoming.headers,
    };
    requests.push(request);
    request.fault = await options.faults?.(request);
    if (request.fault === "reset") return void incoming.socket.resetAndDestroy();
    if (request.fault === "silence") return;

    const right = answer(request, options, edgeCache);
    const wrong = WRONG_BODIES[request.fault as keyof typeof WRONG_BODIES];
    const { status = 200, headers, body }: Answer = wrong?.(right) ?? right;
    request.status = status;
    request.bytes = body.length;
    response.writeHead(status, headers);
    if (request.fault === "drip") {
      let sent = 0;
      const timer = setInterval(() => response.write(body.subarray(sent, ++sent)), DRIP_EVERY);
      return void response.once("close", () => clearInterval(timer));
    }
    if (request.fault !== "cut" && request.fault !== "stall") return void response.end(body);
    response.write(body.subarray(0, body.length >> 1), () => request.fault === "cut" && response.destroy());
  });
  // A busy test must not meet a closing connection that it did not ask for.
  server.keepAliveTimeout = 120_000;
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    options,
    requests,
    load,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Fails every `period`th request, in each of the ways that a client must retry. */
export function failOneIn(period: number, kinds: Fault[] = [503, 429, "reset", "cut"]) {
  return ({ number }: GcsRequest) => (number % period === 0 ? kinds[(number / period) % kinds.length] : undefined);
}

function answer(request: GcsRequest, options: Options, edgeCache: EdgeCache): Answer {
  try {
    if (typeof request.fault === "number") throw new Refusal(request.fault, "Please try again.");
    if (!request.bucket) throw new Refusal(404, "Not Found");
    checkAccess(request, options.access[request.bucket]);
    const folder = path.join(options.root, request.bucket);
    if (!statOf(folder)?.isDirectory()) throw new Refusal(404, "The specified bucket does not exist.");
    return request.kind === "list" ? list(folder, request, options) : read(folder, request, options, edgeCache);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { status, message } = error;
    if (request.query.alt === "media") return { status, ...withLength("text/html", Buffer.from(message)) };
    const errors = [{ domain: "global", reason: REASONS[status] ?? "backendError", message }];
    return { status, ...json({ error: { code: status, message, errors } }) };
  }
}

function checkAccess({ kind, headers, query }: GcsRequest, { token, denies, requesterPays }: Access = {}) {
  const permission = `storage.objects.${kind === "list" ? "list" : "get"}`;
  if (denies === kind || (token && headers.authorization !== `Bearer ${token}`)) {
    if (headers.authorization) throw new Refusal(403, `The caller does not have ${permission} access.`);
    throw new Refusal(401, `Anonymous caller does not have ${permission} access.`);
  }
  if (requesterPays && !(headers.authorization && (query.userProject || headers["x-goog-user-project"])))
    throw new Refusal(400, "Bucket is a requester pays bucket but no user project provided.");
}

function list(folder: string, request: GcsRequest, options: Options) {
  const { bucket, query, fault, number } = request;
  const { prefix = "", delimiter, startOffset = "", endOffset, matchGlob, pageToken, maxResults, fields } = query;
  if (delimiter && delimiter !== "/") throw new Refusal(400, "The stand-in knows only / as a delimiter.");
  const glob = matchGlob === undefined ? /^/ : globToRegExp(matchGlob);
  const mark = pageToken ? JSON.parse(Buffer.from(pageToken, "base64url").toString()) : { after: "" };
  const tokenOf = (next: object) => Buffer.from(JSON.stringify(next)).toString("base64url");
  const page: Fields = { kind: "storage#objects" };

  if (fault === "same token" || fault === "endless") {
    page.nextPageToken = tokenOf({ after: "", number: fault === "endless" && number });
    return json(selectFields(page, fields));
  }
  if (options.emptyPages && !mark.hasPaused) {
    page.nextPageToken = tokenOf({ ...mark, hasPaused: true });
    return json(selectFields(page, fields));
  }
  // Names are cut at the delimiter first, so the glob sees prefixes and not what is below them.
  const walked = entriesOf(folder, prefix, Boolean(delimiter));
  request.namesWalked = walked.length;
  const remaining = walked
    .filter((name) => byBytes(name, mark.after) > 0 && byBytes(name, startOffset) >= 0)
    .filter((name) => (!endOffset || byBytes(name, endOffset) < 0) && glob.test(name))
    .sort(byBytes);
  const room = Math.min(Number(maxResults ?? MAX_PAGE), options.pageSize, MAX_PAGE);
  const entries: string[] = [];
  // A bucket has no folders, so one that holds no file is not listed.
  while (remaining.length > 0 && entries.length < room) {
    const name = remaining.shift()!;
    if (!name.endsWith("/") || holdsFile(path.join(folder, name))) entries.push(name);
  }
  const prefixes = entries.filter((name) => name.endsWith("/"));
  const items = entries.filter((name) => !name.endsWith("/")).map((name) => describe(folder, bucket, name, options));
  if (items.length > 0) page.items = items;
  if (prefixes.length > 0) page.prefixes = prefixes;
  if (remaining.length > 0) page.nextPageToken = tokenOf({ after: entries.at(-1) });
  return json(selectFields(page, fields));
}

function read(folder: string, { bucket, name, query, headers }: GcsRequest, options: Options, edgeCache: EdgeCache) {
  const missing = new Refusal(404, `No such object: ${bucket}/${name}`);
  if (name.split("/").includes("..") || !statOf(path.join(folder, name))?.isFile()) throw missing;
  const item = describe(folder, bucket, name, options);
  if (query.generation && query.generation !== item.generation) throw missing;
  if (query.alt !== "media") return json(selectFields(item, query.fields));

  let stored: Buffer = readFileSync(path.join(folder, name));
  // A public object may come from a cache for an hour, unless a generation is named.
  if (!query.generation && !headers.authorization) {
    stored = edgeCache.get(`${bucket}/${name}`) ?? stored;
    edgeCache.set(`${bucket}/${name}`, stored);
  }
  const facts: OutgoingHttpHeaders = {
    "x-goog-generation": item.generation,
    "x-goog-hash": `md5=${query.generation ? item.md5Hash : hash("md5", stored, "base64")}`,
    "x-goog-stored-content-encoding": item.contentEncoding ?? "identity",
    "x-goog-stored-content-length": stored.length,
  };
  if (options.recodes && !item.contentEncoding)
    return withLength(item.contentType, gzipSync(stored), { ...facts, "content-encoding": "gzip" });
  if (item.contentEncoding && (options.recodes || !/\bgzip\b/.test(headers["accept-encoding"] ?? "")))
    return { headers: facts, body: gunzipSync(stored) };
  if (item.contentEncoding) facts["content-encoding"] = "gzip";
  const start = Number(/^bytes=(\d+)-$/.exec(headers.range ?? "")?.[1] ?? NaN);
  if (Number.isNaN(start) || options.ignoresRange) return withLength(item.contentType, stored, facts);
  if (options.refusesRange) throw new Refusal(400, "Ranges are not allowed.");
  if (start >= stored.length) throw new Refusal(416, "The requested range cannot be satisfied.");
  facts["content-range"] = `bytes ${start}-${stored.length - 1}/${stored.length}`;
  return { status: 206, ...withLength(item.contentType, stored.subarray(start), facts) };
}

function describe(folder: string, bucket: string, name: string, { linkKey, isGzipEncoded }: Options) {
  const { size, mtime, mtimeNs, ino, ctimeNs } = statSync(path.join(folder, name), { bigint: true });
  const item: Fields & { generation: string; contentType: string; contentEncoding?: string } = {
    kind: "storage#object",
    name,
    bucket,
    contentType: "application/octet-stream",
    size: String(size),
    md5Hash: md5Of(path.join(folder, name), size, `${ino} ${ctimeNs}`),
    generation: String(mtimeNs / 1000n),
    metageneration: "1",
    timeCreated: mtime.toISOString(),
    updated: mtime.toISOString(),
  };
  if (isGzipEncoded?.(name)) item.contentEncoding = "gzip";
  if (linkKey && /^pr-logs\/directory\/[^/]+\/\d+\.txt$/.test(name)) {
    const link = readFileSync(path.join(folder, name), "utf8");
    item.metadata = { [linkKey]: linkKey === "link" ? ` ${link}` : link };
  }
  return item;
}

const hashesOfLargeFiles = new Map<string, string>();

/** A benchmark's bucket holds a few large files, each linked thousands of times. */
function md5Of(file: string, size: bigint, identity: string): string {
  const md5 = hashesOfLargeFiles.get(`${identity} ${size}`) ?? hash("md5", readFileSync(file), "base64");
  if (size > LARGE_FILE) hashesOfLargeFiles.set(`${identity} ${size}`, md5);
  return md5;
}

const statOf = (file: string) => {
  try {
    return statSync(file);
  } catch {
    return undefined;
  }
};

const byBytes = (a: string, b: string) =>
  /[^ -~]/.test(a + b) ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : Number(a > b) - Number(a < b);

function entriesOf(folder: string, prefix: string, isCut: boolean): string[] {
  const parent = prefix.slice(0, prefix.lastIndexOf("/") + 1);
  if (parent.split("/").includes("..") || /(^|\/)\//.test(parent) || !statOf(path.join(folder, parent))?.isDirectory())
    return [];
  return readdirSync(path.join(folder, parent), { withFileTypes: true }).flatMap((entry) => {
    const name = parent + entry.name;
    if (!name.startsWith(prefix)) return [];
    if (!entry.isDirectory()) return [name];
    return isCut ? [`${name}/`] : entriesOf(folder, `${name}/`, false);
  });
}

function holdsFile(folder: string): boolean {
  const entries = readdirSync(folder, { withFileTypes: true });
  return (
    entries.some((entry) => !entry.isDirectory()) || entries.some(({ name }) => holdsFile(path.join(folder, name)))
  );
}

/** Google's dialect, which is neither the shell's nor any library's. */
function globToRegExp(glob: string) {
  const invalid = new Refusal(400, `Invalid glob: ${glob}`);
  if (Buffer.byteLength(glob) > MAX_GLOB_BYTES) throw invalid;
  let [source, depth] = ["", 0];
  for (const [token] of glob.matchAll(/\\.|(?<=^|\/)\*\*\/|\*\*|\[[^\]]+\]|./gs)) {
    if (depth > 0 && /\/|\*\*/.test(token)) throw invalid;
    depth += Number(token === "{") - Number(token === "}");
    if (depth < 0) throw invalid;
    const special = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")" }[token];
    if (special) source += special;
    else if (token === "," && depth > 0) source += "|";
    else if (/^\[.+\]$/s.test(token)) source += token.replace(/^\[!/, "[^");
    else source += token.at(-1)!.replace(/[^\w/]/, "\\$&");
  }
  if (depth > 0) throw invalid;
  return new RegExp(`^${source}$`, "s");
}

function selectFields(value: unknown, fields?: string): unknown {
  if (!fields) return value;
  if (Array.isArray(value)) return value.map((item) => selectFields(item, fields));
  return Object.fromEntries(
    [...fields.matchAll(/(\w+)(?:\(([^)]*)\))?/g)]
      .filter(([, key]) => key! in (value as Fields))
      .map(([, key, inner]) => [key, selectFields((value as Fields)[key!], inner)]),
  );
}

const json = (value: unknown) => withLength("application/json; charset=UTF-8", Buffer.from(JSON.stringify(value)));

const withBody = (headers: OutgoingHttpHeaders, body: Buffer) => ({
  headers: { ...headers, "content-length": body.length },
  body,
});

const withLength = (type: string, body: Buffer, headers: OutgoingHttpHeaders = {}) => ({
  headers: { "content-type": type, "content-length": body.length, ...headers },
  body,
});
