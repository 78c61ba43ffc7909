import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

/** A static site's pages hash too. Node's own is far faster, but an import of it would not load in a browser. */
const native = globalThis.process?.getBuiltinModule?.("node:crypto");

const hexOf = (text: string) => native?.hash("sha256", text) ?? bytesToHex(sha256(utf8ToBytes(text)));

/** 96 bits of SHA-256 over a JSON value: short enough for a link, long enough never to collide. */
export const shortHash = (value: unknown): string => hexOf(JSON.stringify(value)).slice(0, 24);
