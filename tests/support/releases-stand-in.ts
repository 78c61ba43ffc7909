import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const TIME = "2026-06-01T00:00:00Z";
const NOT_FOUND = [404, { message: "Not Found" }];
const FORBIDDEN = [403, { message: "Resource not accessible by integration" }];
const USER_LINKS = "avatar_ events_ followers_ following_ gists_ html_ organizations_ received_events_ repos_ starred_";
const BOT = {
  ...Object.fromEntries(
    ["", "subscriptions_", ...USER_LINKS.split(" ")].map((name) => [`${name}url`, "https://github.example/bot"]),
  ),
  login: "github-actions[bot]",
  id: 41898282,
  node_id: "bot",
  gravatar_id: "",
  type: "Bot",
  site_admin: false,
};

async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => (server.close(), server.closeAllConnections()),
  };
}

/**
 * GitHub's releases for one public repo, on three hosts: the API, uploads, and the storage that downloads lead to.
 * The token `write` can push, and `read` cannot. `faults(request)` may give an HTTP status, `silence`, or
 * for an upload `starter`, `lost answer` or `garbled`, or for a download `cut`, `stall` or `garbled`.
 * `more` adds routes to the API: `{ "GET path": [kind, (request) => [status, body]] }`.
 */
export async function startReleases(repo, more = {}) {
  const state = { releases: [], assets: [], requests: [], faults: undefined };
  let nextId = 1000;

  const shapeOfAsset = ({ id, name, state, bytes }) => ({
    id,
    name,
    state,
    size: bytes.length,
    digest: state === "uploaded" ? `sha256:${hash("sha256", bytes)}` : null,
    url: `${api.url}/repos/${repo}/releases/assets/${id}`,
    browser_download_url: `https://github.example/${repo}/releases/download/untagged/${name}`,
    node_id: `asset${id}`,
    label: "",
    content_type: "application/gzip",
    download_count: 0,
    uploader: BOT,
    created_at: TIME,
    updated_at: TIME,
  });
  const assetsOf = (id) => state.assets.filter(({ release }) => release === id).map(shapeOfAsset);
  const shapeOfRelease = ({ id, name = null, draft = false, prerelease = false, tag_name }) => ({
    ...{ id, name, draft, prerelease, tag_name },
    url: `${api.url}/repos/${repo}/releases/${id}`,
    assets_url: `${api.url}/repos/${repo}/releases/${id}/assets`,
    upload_url: `${uploads.url}/repos/${repo}/releases/${id}/assets{?name,label}`,
    html_url: `https://github.example/${repo}/releases/${id}`,
    tarball_url: null,
    zipball_url: null,
    node_id: `release${id}`,
    target_commitish: "main",
    author: BOT,
    assets: assetsOf(id),
    created_at: TIME,
    published_at: draft ? null : TIME,
  });
  function addRelease(fields) {
    state.releases.unshift({ ...fields, id: nextId++ });
    return state.releases[0];
  }
  function addAsset(release, name, bytes, assetState = "uploaded") {
    state.assets.push({ id: nextId++, release, name, bytes, state: assetState });
    return state.assets.at(-1);
  }

  function paged(all, url) {
    const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
    const page = Number(url.searchParams.get("page") ?? 1);
    url.searchParams.set("page", String(page + 1));
    const link = page * size < all.length ? { link: `<${api.url}${url.pathname}${url.search}>; rel="next"` } : {};
    return [200, all.slice((page - 1) * size, page * size), link];
  }

  function answer(request) {
    const { kind, id, url, headers, body, fault } = request;
    const token = headers.authorization?.split(" ")[1];
    if (token && !["write", "read"].includes(token)) return [401, { message: "Bad credentials" }];
    const canPush = token === "write";
    const [, added] = Object.values(more).find(([name]) => name === kind) ?? [];
    if (added) return canPush ? added(request) : FORBIDDEN;
    const visible = state.releases.filter(({ draft }) => canPush || !draft);
    const isVisible = (release) => visible.some((one) => one.id === release);
    const asset = state.assets.find((one) => one.id === id && isVisible(one.release));
    if (kind === "releases") return paged(visible.map(shapeOfRelease), url);
    if (kind === "assets") return isVisible(id) ? paged(assetsOf(id), url) : NOT_FOUND;
    if (kind === "asset" && asset) {
      if (headers.accept !== "application/octet-stream") return [200, shapeOfAsset(asset)];
      return [302, undefined, { location: `${storage.url}/signed/${id}` }];
    }
    if (!["create", "upload", "delete"].includes(kind)) return NOT_FOUND;
    if (!canPush) return FORBIDDEN;
    if (kind === "create") return [201, shapeOfRelease(addRelease(JSON.parse(body)))];
    if (kind === "delete") return asset ? (state.assets.splice(state.assets.indexOf(asset), 1), [204]) : NOT_FOUND;

    const name = url.searchParams.get("name");
    if (!isVisible(id)) return NOT_FOUND;
    if (!name || !headers["content-length"] || !headers["content-type"]) return [400, { message: "Bad Request" }];
    if (assetsOf(id).some((other) => other.name === name))
      return [422, { message: "Validation Failed", errors: [{ code: "already_exists", field: "name" }] }];
    if (fault === "starter") addAsset(id, name, Buffer.alloc(0), "starter");
    else addAsset(id, name, fault === "garbled" ? Buffer.alloc(body.length) : body);
    if (fault === "starter" || fault === "lost answer") return [502, { message: "Bad Gateway" }];
    return [201, shapeOfAsset(state.assets.at(-1))];
  }

  const serve = (routes) => async (incoming, response) => {
    const url = new URL(incoming.url, "http://127.0.0.1");
    const path = decodeURIComponent(url.pathname).replace(`/repos/${repo}/`, "");
    const request = {
      kind: routes[`${incoming.method} ${path.replace(/\b(\d+|[0-9a-f]{40})\b/, "N")}`],
      id: Number(/\d+/.exec(path)),
      url,
      headers: incoming.headers,
      body: await buffer(incoming),
    };
    state.requests.push(request);
    const fault = (request.fault = await state.faults?.(request));
    if (fault === "silence") return;
    if (request.kind === "download" && typeof fault !== "number") return download(request, response);
    const [status, body, headers] = typeof fault === "number" ? [fault, { message: "Failed" }] : answer(request);
    Object.assign(request, { status, answer: body });
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  };

  function download({ id, headers, fault }, response) {
    const { bytes } = state.assets.find((asset) => asset.id === id) ?? {};
    // A signed address takes no second way of signing in.
    if (!bytes || headers.authorization) return response.writeHead(bytes ? 400 : 404).end();
    response.writeHead(200, { "content-type": "application/octet-stream", "content-length": bytes.length });
    if (!fault || fault === "garbled") return response.end(fault ? Buffer.alloc(bytes.length) : bytes);
    response.write(bytes.subarray(0, bytes.length >> 1), () => fault === "cut" && response.destroy());
  }

  const [api, uploads, storage] = await Promise.all(
    [
      {
        "GET releases": "releases",
        "POST releases": "create",
        "GET releases/N/assets": "assets",
        "GET releases/assets/N": "asset",
        "DELETE releases/assets/N": "delete",
        ...Object.fromEntries(Object.entries(more).map(([route, [kind]]) => [route, kind])),
      },
      { "POST releases/N/assets": "upload" },
      { "GET /signed/N": "download" },
    ].map((routes) => listen(serve(routes))),
  );
  return Object.assign(state, {
    url: api.url,
    addRelease,
    addAsset,
    names: () => state.assets.map(({ name }) => name),
    close: () => [api, uploads, storage].forEach(({ close }) => close()),
  });
}
