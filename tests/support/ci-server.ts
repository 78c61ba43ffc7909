import { once } from "node:events";
import { createServer } from "node:http";
import { crc32, deflateRawSync } from "node:zlib";

/**
 * Serves `answer(url, token, request)`, which gives `{ status, headers, json, body }`, and records each request.
 * `faults` holds `{ when, times, status, headers, body, hangs, cut }`; `times` is 1 unless it is given.
 */
export async function startCiServer(answer) {
  const [requests, faults] = [[], []];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const token = request.headers.authorization?.split(" ")[1] ?? request.headers["private-token"];
    const entry = { path: url.pathname, query: Object.fromEntries(url.searchParams), token };
    requests.push(entry);
    const fault = faults.find(({ when, times = 1 }) => times > 0 && when.test(request.url));
    if (fault) fault.times = (fault.times ?? 1) - 1;
    if (fault?.hangs) return;
    const {
      status = 200,
      headers,
      json,
      body = JSON.stringify(json) ?? "",
    } = fault && !fault.cut ? fault : await answer(url, token, request);
    Object.assign(entry, { status, json });
    const type = json && { "content-type": "application/json" };
    response.writeHead(status, { ...type, ...headers, "content-length": Buffer.byteLength(body) });
    if (fault?.cut) response.write(body.slice(0, body.length >> 1), () => response.destroy());
    else response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => void server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, faults, close };
}

/** One page of a list, with the link to the next. */
export function pageOf(url, items, usualSize) {
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? usualSize));
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  const headers = items.length > page * size ? { link: `<${next}>; rel="next"` } : {};
  return { items: items.slice((page - 1) * size, page * size), headers };
}

/** A zip as upload-artifact streams it: each file's sizes follow its data. */
export function zipOf(files) {
  const fields = (...pairs) =>
    Buffer.concat(
      pairs.map(([length, value]) => {
        const bytes = Buffer.alloc(length);
        bytes.writeUIntLE(value, 0, length);
        return bytes;
      }),
    );
  const [body, directory] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), deflateRawSync(content)];
    const head = fields([2, 20], [2, 8], [2, 8], [4, 0]);
    const sizes = fields([4, crc32(content)], [4, data.length], [4, Buffer.byteLength(content)]);
    const lengths = fields([2, name.length], [2, 0]);
    const local = [
      fields([4, 0x04034b50]),
      head,
      Buffer.alloc(12),
      lengths,
      name,
      data,
      fields([4, 0x08074b50]),
      sizes,
    ];
    directory.push(fields([4, 0x02014b50], [2, 20]), head, sizes, lengths, Buffer.alloc(10), fields([4, offset]), name);
    body.push(...local);
    offset += Buffer.concat(local).length;
  }
  const [count, listing] = [Object.keys(files).length, Buffer.concat(directory)];
  const end = fields([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...body, listing, end]);
}

/** `tests` maps names to `true` for a pass, or to a failure's message. */
export const junitOf = (tests) =>
  `<?xml version="1.0"?>\n<testsuite name="widget">${Object.entries(tests)
    .map(
      ([name, told]) =>
        `<testcase classname="widget" name="${name}" time="1">${told === true ? "" : `<failure message="${told}"/>`}</testcase>`,
    )
    .join("")}</testsuite>`;
