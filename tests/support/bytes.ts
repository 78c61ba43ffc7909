import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";

export async function* chunksOf(content, size = 65_536) {
  const bytes = Buffer.from(content);
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

export const fileOf = (name, content) => ({
  path: name,
  size: Buffer.byteLength(content),
  read: (consume) => consume(chunksOf(content)),
});

/** A small gzip file that unpacks to `head`, about `mebibytes` of `unit` repeated, and `tail`. */
export function gzipBomb(head, unit, mebibytes, tail = "") {
  const member = gzipSync(unit.repeat(Math.ceil(2 ** 20 / Buffer.byteLength(unit))));
  return Buffer.concat([gzipSync(head), ...Array(mebibytes).fill(member), gzipSync(tail)]);
}

/** Writes files below a folder. Anything but text and bytes is written as JSON. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), isRaw ? content : JSON.stringify(content));
  }
  return folder;
}
