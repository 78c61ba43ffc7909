import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".csv": "text/csv",
  ".md": "text/markdown",
  ".xml": "application/xml",
};

const isFile = (file) => statSync(file, { throwIfNoEntry: false })?.isFile();

/** Serves a folder under `base` as GitHub Pages does: by extension, whatever the query, and with its 404.html.
 * `site` is the folder, or a function that gives the live one, nothing, an HTTP status or `silence`. */
export async function servePages(site, base) {
  const server = createServer((request, response) => {
    const folder = typeof site === "function" ? (site() ?? 404) : site;
    if (folder === "silence") return;
    if (typeof folder === "number") return response.writeHead(folder).end("There is no site here.");
    const { pathname, search } = new URL(request.url, "http://host");
    const send = (status, file) =>
      response
        .writeHead(status, { "content-type": TYPES[path.extname(file)] ?? "application/octet-stream" })
        .end(readFileSync(file));
    if (!`${pathname}/`.startsWith(`${base}/`)) return response.writeHead(404).end("There is no site here.");
    const file = path.join(folder, decodeURIComponent(pathname.slice(base.length)));
    const names = pathname.endsWith("/") ? [path.join(file, "index.html")] : [file, `${file}.html`];
    try {
      if (names.some(isFile)) return send(200, names.find(isFile));
      if (isFile(path.join(file, "index.html")))
        return response.writeHead(301, { location: `${pathname}/${search}` }).end();
    } catch {
      // A name that is too long for the file system is as missing as any other.
    }
    send(404, path.join(folder, "404.html"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${base}`,
    close: () => void server.close().closeAllConnections(),
  };
}
