import { HIDDEN, ownSecrets } from "../secrets";
import { findCredentials } from "./credentials";
import { findValuesPastMargins } from "./margins";
import { findNamedValues } from "./named-values";
import { findShapes } from "./shapes";
import type { Span } from "./span";

/** Raise this when more would be masked. What is stored is then masked again. */
export const MASK_VERSION = 7;

/** A password such as "postgres" is also a word of tests' names and errors, and masking it there would give it away. */
const isWord = (secret: string) => secret.length < 8 || /^[A-Za-z][a-z]{0,11}$/.test(secret);
/** Every credential and named value has one of these before it. */
const JOINT = /[:=>]|["'],|-[-p]|bearer|authorization/i;

function findValue(text: string, value: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
    spans.push([at, at + value.length]);
  return spans;
}

function hide(text: string, spans: Span[]): string {
  let [masked, done] = ["", 0];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= done) masked += text.slice(done, start) + HIDDEN;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** Hides a key's value, or those in its list, if the key names a secret. */
function hideNamed(key: string, value: unknown): unknown {
  const isNamed = (item: unknown, open: string) =>
    typeof item === "string" && findNamedValues(`${key}=${open}${item}"`)[0]?.[0] === key.length + 1 + open.length;
  if (!Array.isArray(value)) return isNamed(value, '"') ? HIDDEN : value;
  const isListed = (item: unknown) => isNamed(item, '["');
  return value.some(isListed) ? value.map((item: unknown) => (isListed(item) ? HIDDEN : item)) : value;
}

export type Mask = (text: string) => string;

/** For many texts in a row, since it reads this process's secret variables only once. */
export function secretMask(): Mask {
  const own = ownSecrets()
    .filter((secret) => !isWord(secret))
    .flatMap((secret) => [secret, Buffer.from(secret).toString("base64")]);
  return (text) => {
    const spans = [
      ...own.flatMap((secret) => findValue(text, secret)),
      ...findShapes(text),
      ...(JOINT.test(text) ? [...findCredentials(text), ...findNamedValues(text), ...findValuesPastMargins(text)] : []),
    ];
    return spans.length > 0 ? hide(text, spans) : text;
  };
}

/** Puts `[hidden]` in the place of each secret in a text, or in every text of a JSON value. An object's key counts as
 * the name of its value. What holds no secret is given back as the same object, and masking twice changes no more.
 * Call it on anything from a job or a user before that is stored, and before it is shortened.
 * @example maskSecrets({ url: "https://ci:hunter2@db", DB_PASSWORD: "abcd" })
 * // { url: "https://ci:[hidden]@db", DB_PASSWORD: "[hidden]" } */
export function maskSecrets<Value>(value: Value, mask: Mask = secretMask()): Value {
  if (typeof value === "string") return mask(value) as Value;
  if (Array.isArray(value)) {
    const items = value.map((item: unknown) => maskSecrets(item, mask));
    return items.every((item, index) => item === value[index]) ? value : (items as Value);
  }
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const given = Object.entries(value);
  const masked = given.map(([key, item]) => [mask(key), maskSecrets(hideNamed(key, item), mask)] as const);
  const isSame = masked.every(([key, item], index) => key === given[index]![0] && item === given[index]![1]);
  return isSame ? value : (Object.fromEntries(masked) as Value);
}
