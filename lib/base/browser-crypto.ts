import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

/** Stands in for node:crypto in the browser (see next.config.js), whose own digest is not synchronous. */
export const hash = (_algorithm: "sha256", text: string): string => bytesToHex(sha256(utf8ToBytes(text)));
