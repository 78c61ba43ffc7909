// A process that renders addresses into files, through the same request handler as the server's.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { Agent, createServer, get, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { messageOf, systemCodeOf } from "@/lib/base/problem";
import { MAX_PAGE } from "@/lib/contracts/common";
import { splitHref } from "@/lib/contracts/site/files";
import { CATALOG_FILE, PAGE_PATH_HEADER, SEARCH_INDEX_FILE, setSite } from "@/lib/contracts/site/site";
import { startNext } from "../next";
import type { Rendered, RendererSetup, Wanted } from "./renderers";

const HOST = "127.0.0.1";

process.once("disconnect", () => process.exit());
const [{ site, build, folder }] = (await once(process, "message")) as [RendererSetup];
// These two are written without a renderer.
const seen = new Set([CATALOG_FILE, SEARCH_INDEX_FILE]);
const links: Wanted[] = [];
setSite({
  ...site,
  onLink(file, address) {
    if (!seen.has(file)) links.push({ file, address });
    seen.add(file);
  },
});

const agent = new Agent({ keepAlive: true });
const server = createServer({ keepAliveTimeout: 0 });
await once(server.listen(0, HOST), "listening");
const { port } = server.address() as AddressInfo;
server.on("request", await startNext(build, HOST, port));

async function request(address: string) {
  const headers = { [PAGE_PATH_HEADER]: splitHref(address).path };
  const [response] = (await once(get({ host: HOST, port, path: address, headers, agent }), "response")) as [
    IncomingMessage,
  ];
  return { status: response.statusCode!, body: await buffer(response) };
}

/** A file cannot be asked for its next page, so it holds the whole list. */
async function withEveryItem(address: string, first: Buffer): Promise<Buffer> {
  const list = JSON.parse(first.toString());
  if (!list.items || !list.nextCursor) return first;
  while (list.nextCursor) {
    const rest = new URLSearchParams({ limit: String(MAX_PAGE), cursor: list.nextCursor });
    const { status, body } = await request(`${address}${address.includes("?") ? "&" : "?"}${rest}`);
    if (status !== 200) throw new Error(`Its next page answered ${status}.`);
    const { items, nextCursor } = JSON.parse(body.toString());
    Object.assign(list, { items: list.items.concat(items), nextCursor });
  }
  return Buffer.from(JSON.stringify(list));
}

async function render({ file, address }: Wanted): Promise<Pick<Rendered, "status" | "bytes">> {
  const { status, body } = await request(address);
  const isPage = file.endsWith(".html");
  if (status >= 500) throw new Error(isPage ? `It answered ${status}.` : JSON.parse(body.toString()).detail);
  // A page shows a fault of the database or the config in place, with the status 200.
  if (isPage && body.includes('data-problem="server"')) throw new Error("The database or the config has a fault.");
  if (status !== 200 && !isPage) return { status };
  const content = file.endsWith(".json") ? await withEveryItem(address, body) : body;
  mkdirSync(path.dirname(folder + file), { recursive: true });
  writeFileSync(folder + file, content, { flag: "wx" });
  return { status, bytes: content.length };
}

const reasonFor = (error: unknown) =>
  systemCodeOf(error) === "EEXIST"
    ? "Another name differs from it only in case, which this file system ignores."
    : messageOf(error);

process.on("message", (wanted: Wanted) => {
  void render(wanted)
    .catch((error: unknown) => ({ status: 500, fault: reasonFor(error) }))
    .then((result) => process.send!({ ...result, links: links.splice(0) } satisfies Rendered));
});
process.send!("ready");
