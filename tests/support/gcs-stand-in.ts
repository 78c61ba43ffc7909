import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { gunzipSync } from "node:zlib";

const MAX_PAGE = 1000;
const MAX_GLOB_BYTES = 1024;
const ROUTE = /^(?:\/download)?\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/;
const REASONS = { 400: "required", 401: "required", 403: "forbidden", 404: "notFound", 429: "rateLimitExceeded" };

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * The GCS JSON API on loopback, serving each folder of `root` as a bucket. Options may be changed while it runs.
 *
 * - `pageSize`: the most entries on a page. `emptyPages`: every page is preceded by an empty one with a token.
 * - `linkKey`: the metadata key under which an alias repeats its target, or `null` for none.
 * - `isGzipEncoded(name)`: whether an object, gzipped on disk, has `contentEncoding: gzip`.
 * - `access`: by bucket, `{ token, denies: "list" | "read", requesterPays }`. A bucket not named is public.
 * - `faults(request)`: may be async, and gives an HTTP status, "reset", "cut", "silence", "stall" or nothing.
 *
 * Each entry of `requests` is `{ number, kind: "list" | "read", bucket, name, query, headers, fault, status }`, where
 * a listing's `name` is its prefix.
 */
export async function startGcs(given) {
  const options = { pageSize: MAX_PAGE, linkKey: "x-goog-meta-link", access: {}, ...given };
  const requests = [];
  const edgeCache = new Map();
  const load = { now: 0, peak: 0 };

  const server = createServer(async (incoming, response) => {
    load.peak = Math.max(load.peak, ++load.now);
    response.once("close", () => load.now--);
    const url = new URL(incoming.url, "http://127.0.0.1");
    const [, bucket, object] = (ROUTE.exec(url.pathname) ?? []).map((part) => part && decodeURIComponent(part));
    const query = Object.fromEntries(url.searchParams);
    const request = {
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

    const { status = 200, headers, body } = answer(request, options, edgeCache);
    request.status = status;
    response.writeHead(status, headers);
    if (request.fault !== "cut" && request.fault !== "stall") return void response.end(body);
    response.write(body.subarray(0, body.length >> 1), () => request.fault === "cut" && response.destroy());
  });
  // A busy test must not meet a closing connection that it did not ask for.
  server.keepAliveTimeout = 120_000;
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

  return {
    url: `http://127.0.0.1:${server.address().port}`,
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
export function failOneIn(period, kinds = [503, 429, "reset", "cut"]) {
  return ({ number }) => (number % period === 0 ? kinds[(number / period) % kinds.length] : undefined);
}

function answer(request, options, edgeCache) {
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

function checkAccess({ kind, headers, query }, { token, denies, requesterPays } = {}) {
  const permission = `storage.objects.${kind === "list" ? "list" : "get"}`;
  if (denies === kind || (token && headers.authorization !== `Bearer ${token}`)) {
    if (headers.authorization) throw new Refusal(403, `The caller does not have ${permission} access.`);
    throw new Refusal(401, `Anonymous caller does not have ${permission} access.`);
  }
  if (requesterPays && !(headers.authorization && (query.userProject || headers["x-goog-user-project"])))
    throw new Refusal(400, "Bucket is a requester pays bucket but no user project provided.");
}

function list(folder, { bucket, query }, options) {
  const { prefix = "", delimiter, startOffset = "", endOffset, matchGlob, pageToken, maxResults, fields } = query;
  if (delimiter && delimiter !== "/") throw new Refusal(400, "The stand-in knows only / as a delimiter.");
  const glob = matchGlob === undefined ? /^/ : globToRegExp(matchGlob);
  const mark = pageToken ? JSON.parse(Buffer.from(pageToken, "base64url").toString()) : { after: "" };
  const tokenOf = (next) => Buffer.from(JSON.stringify(next)).toString("base64url");
  const page = { kind: "storage#objects" };

  if (options.emptyPages && !mark.hasPaused) {
    page.nextPageToken = tokenOf({ ...mark, hasPaused: true });
    return json(selectFields(page, fields));
  }
  // Names are cut at the delimiter first, so the glob sees prefixes and not what is below them.
  const remaining = entriesOf(folder, prefix, Boolean(delimiter))
    .filter((name) => byBytes(name, mark.after) > 0 && byBytes(name, startOffset) >= 0)
    .filter((name) => (!endOffset || byBytes(name, endOffset) < 0) && glob.test(name))
    .sort(byBytes);
  const entries = remaining.slice(0, Math.min(Number(maxResults ?? MAX_PAGE), options.pageSize, MAX_PAGE));
  const prefixes = entries.filter((name) => name.endsWith("/"));
  const items = entries.filter((name) => !name.endsWith("/")).map((name) => describe(folder, bucket, name, options));
  if (items.length > 0) page.items = items;
  if (prefixes.length > 0) page.prefixes = prefixes;
  if (remaining.length > entries.length) page.nextPageToken = tokenOf({ after: entries.at(-1) });
  return json(selectFields(page, fields));
}

function read(folder, { bucket, name, query, headers }, options, edgeCache) {
  const missing = new Refusal(404, `No such object: ${bucket}/${name}`);
  if (name.split("/").includes("..") || !statOf(path.join(folder, name))?.isFile()) throw missing;
  const item = describe(folder, bucket, name, options);
  if (query.generation && query.generation !== item.generation) throw missing;
  if (query.alt !== "media") return json(selectFields(item, query.fields));

  let stored = readFileSync(path.join(folder, name));
  // A public object may come from a cache for an hour, unless a generation is named.
  if (!query.generation && !headers.authorization) {
    stored = edgeCache.get(`${bucket}/${name}`) ?? stored;
    edgeCache.set(`${bucket}/${name}`, stored);
  }
  const facts = {
    "x-goog-generation": item.generation,
    "x-goog-hash": `md5=${hash("md5", stored, "base64")}`,
    "x-goog-stored-content-encoding": item.contentEncoding ?? "identity",
    "x-goog-stored-content-length": stored.length,
  };
  if (item.contentEncoding && !/\bgzip\b/.test(headers["accept-encoding"] ?? ""))
    return { headers: facts, body: gunzipSync(stored) };
  if (item.contentEncoding) facts["content-encoding"] = "gzip";
  return withLength(item.contentType, stored, facts);
}

function describe(folder, bucket, name, { linkKey, isGzipEncoded }) {
  const { size, mtime, mtimeNs } = statSync(path.join(folder, name), { bigint: true });
  const item = {
    kind: "storage#object",
    name,
    bucket,
    contentType: "application/octet-stream",
    size: String(size),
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

const statOf = (file) => {
  try {
    return statSync(file);
  } catch {
    return undefined;
  }
};

const byBytes = (a, b) =>
  /[^ -~]/.test(a + b) ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : Number(a > b) - Number(a < b);

/** A bucket has no folders, so one that holds no file is not listed. */
function entriesOf(folder, prefix, isCut) {
  const parent = prefix.slice(0, prefix.lastIndexOf("/") + 1);
  if (parent.split("/").includes("..") || /(^|\/)\//.test(parent) || !statOf(path.join(folder, parent))?.isDirectory())
    return [];
  return readdirSync(path.join(folder, parent), { withFileTypes: true }).flatMap((entry) => {
    const name = parent + entry.name;
    if (!name.startsWith(prefix)) return [];
    if (!entry.isDirectory()) return [name];
    if (!isCut) return entriesOf(folder, `${name}/`, false);
    return holdsFile(path.join(folder, name)) ? [`${name}/`] : [];
  });
}

function holdsFile(folder) {
  const entries = readdirSync(folder, { withFileTypes: true });
  return (
    entries.some((entry) => !entry.isDirectory()) || entries.some(({ name }) => holdsFile(path.join(folder, name)))
  );
}

/** Google's dialect, which is neither the shell's nor any library's. */
function globToRegExp(glob) {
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
    else source += token.at(-1).replace(/[^\w/]/, "\\$&");
  }
  if (depth > 0) throw invalid;
  return new RegExp(`^${source}$`, "s");
}

function selectFields(value, fields) {
  if (!fields) return value;
  if (Array.isArray(value)) return value.map((item) => selectFields(item, fields));
  return Object.fromEntries(
    [...fields.matchAll(/(\w+)(?:\(([^)]*)\))?/g)]
      .filter(([, key]) => key in value)
      .map(([, key, inner]) => [key, selectFields(value[key], inner)]),
  );
}

const json = (value) => withLength("application/json; charset=UTF-8", Buffer.from(JSON.stringify(value)));

const withLength = (type, body, headers = {}) => ({
  headers: { "content-type": type, "content-length": body.length, ...headers },
  body,
});
