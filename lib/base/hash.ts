import { hash } from "node:crypto";

/** 96 bits of SHA-256 over a JSON value: short enough for a link, long enough never to collide. */
export const shortHash = (value: unknown): string => hash("sha256", JSON.stringify(value)).slice(0, 24);
