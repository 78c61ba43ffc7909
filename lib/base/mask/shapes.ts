import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { looksRandom, spansOf, type Span } from "./span";

/** The first five report a range that is not the secret's, or want a whole file, so their shapes are found here or by
 * their place. The last would let a job's text switch the others off. */
const UNSUITABLE = /-(?:aws|gcp|basicauth|database-connection-string|privatekey|filter-comments)$/;

let reported: Span[] = [];
/** secretlint's own runner is asynchronous and keeps a record of every call, so its rules are run directly. */
const context = { createTranslator: () => () => "", report: ({ range }: { range: Span }) => reported.push(range) };
const scanners = rules
  .filter(({ meta }) => !UNSUITABLE.test(meta.id))
  .map((rule) => rule.create(context as never, {}) as { file(source: object): void });

/** Every shape has so many of these characters in a row. */
const LONG_WORD = /(?<![\w+/-])[\w+/-]{20}/;
/** In a quoted string or an address, these stand between words. */
const ESCAPE = /\\[nrt]|%[0-7][\dA-F]/g;

/** What secretlint lacks, or knows only at its full length although a runner may have cut it short. */
const TOKENS = new RegExp(
  `(?<![A-Za-z\\d])(?:${[
    String.raw`(?:gh[opsur]|github_pat)_\w{16,}`,
    String.raw`gl(?:pat|ptt|dt|rt|cbt|oas|agent)-[\w-]{16,}(?:\.\w\w\.\w{9})?`,
    String.raw`(?:AKIA|ASIA)[A-Z\d]{16}\b`,
    String.raw`(?:AIza|GOCSPX-|ya29\.(?:c\.)?)[\w-]{24,}`,
    String.raw`[\w~.-]{3}\dQ~[\w~.-]{31,34}`,
    String.raw`sha256~[\w-]{43}`,
    String.raw`[sr]k_(?:live|test)_\w{16,}`,
    String.raw`sk-(?:ant|proj)-[\w-]{32,}`,
    String.raw`SG\.[\w-]{22}\.[\w-]{43}`,
    String.raw`pypi-AgE[\w-]{40,}`,
    String.raw`AGE-SECRET-KEY-1\w{50,}`,
    String.raw`(?<=hooks\.slack\.com/[a-z]{1,12}/)[\w/]{20,}`,
  ].join("|")})`,
  "g",
);
const JWT = /eyJ[\w-]{10,}(?:\.[\w-]+){0,4}/g;

const KEY_LINE = "[A-Z\\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----";
const WHOLE_KEY = new RegExp(`-----BEGIN${KEY_LINE}(?:(?!-----BEGIN)[^]){0,16000}?-----END${KEY_LINE}`, "g");
const KEY_MARK = new RegExp(`-----(?:BEGIN|END)${KEY_LINE}`);
const BASE64_LINE = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{32,}=*/g;
/** "-----BEGIN " in Base64, as a kubeconfig or a Kubernetes secret holds a key. */
const ENCODED_PEM = /LS0tLS1CRUdJTi[A-Za-z\d+/]+=*/g;

const isBase64 = (run: string) => /[a-z]/.test(run) && /[A-Z]/.test(run) && looksRandom(run);

function findPrivateKeys(text: string): Span[] {
  const encoded = spansOf(text, ENCODED_PEM, (run) => Buffer.from(run, "base64").includes("PRIVATE KEY"));
  if (!KEY_MARK.test(text)) return encoded;
  const whole = spansOf(text, WHOLE_KEY, (key) => /[A-Za-z\d+/]{16}/.test(key));
  // A log's tail, or a text that was cut, holds only one end of a key.
  const isCut = KEY_MARK.test(text.replace(WHOLE_KEY, ""));
  return [...encoded, ...whole, ...(isCut ? spansOf(text, BASE64_LINE, isBase64) : [])];
}

/** Secrets that are known by their own look: services' tokens, JWTs and private keys. */
export function findShapes(text: string): Span[] {
  if (!LONG_WORD.test(text)) return [];
  const content = text.replace(ESCAPE, (escape) => " ".repeat(escape.length));
  reported = [];
  for (const scanner of scanners) scanner.file({ content, filePath: "text", ext: "" });
  return [
    ...reported,
    ...spansOf(content, TOKENS, (token) => /[A-Z\d]/.test(token.slice(4))),
    ...spansOf(content, JWT, (token) => token.includes(".")),
    ...findPrivateKeys(content),
  ];
}
