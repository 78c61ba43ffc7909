import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";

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

/** Arbitrary copies of a file with a few stretches replaced, and often its end cut off. */
export function damaged(content) {
  const valid = Buffer.from(content);
  const syntax = fc.constantFrom(..."<>&;\"'{}[],:\\\n\0", "&#0;", "&#xD800;", "\\u0000", "\\ud800", "]]>", "1e999");
  const inserted = fc.oneof(syntax, fc.uint8Array({ maxLength: 3 }));
  const edits = fc.array(fc.tuple(fc.nat(valid.length), fc.nat(8), inserted), { maxLength: 3 });
  return fc
    .tuple(edits, fc.option(fc.nat(valid.length), { nil: undefined, freq: 2 }))
    .map(([changes, end]) =>
      changes
        .reduce(
          (bytes, [at, cut, added]) =>
            Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + cut)]),
          valid,
        )
        .subarray(0, end),
    );
}

/** Arbitrary JSON texts that differ from `valid` in one value, at any depth. */
export function withOneValueReplaced(valid) {
  let values = 0;
  JSON.stringify(valid, (_, value) => (values++, value));
  const odd = fc.constantFrom("", "\0", "\ud800", "__proto__", -1, 2 ** 31, 1e300, [null], { toString: 1, valueOf: 1 });
  return fc.tuple(fc.nat(values - 1), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }))).map(([place, replacement]) => {
    let seen = 0;
    return JSON.stringify(valid, (_, value) => (seen++ === place ? replacement : value));
  });
}
