import { shortHash } from "@/lib/base/hash";

/** What becomes of a page's query on a static site. The first rule that matches the path applies, and a field that
 * no rule keeps is dropped. */
const PAGE_RULES: { path: RegExp; needsServer?: true; inBrowser?: true; keeps?: RegExp }[] = [
  { path: /^\/(pattern|variants\/runs|metrics)$/, needsServer: true },
  { path: /^\/(search|evidence)$/, inBrowser: true },
  { path: /^\/changes\/[^/]+$/, keeps: /^(job|branch)=/ },
  { path: /^\/jobs\/[^/]+$/, keeps: /^(outcome=failed$|leg=)/ },
  { path: /^\/branches\/[^/]+$/, keeps: /^(repo|group)=/ },
  { path: /^\/[^/]*$/, keeps: /^(job|group|owner|kind|state|repo|branch|show|cursor)=/ },
];

/** An answer is a file of its own for each query, less the fields that pin it to a moment or only choose a format. */
const NOT_IN_FILE_NAME = /^(asOf|frozen|v|links|format)=/;
const EXTENSIONS: Record<string, string> = { json: "json", csv: "csv", markdown: "md", svg: "svg" };
/** Routes whose own path ends in an extension, such as /api/v1/openapi.json. */
const NAMED_FILE = /^(\/api\/v1)?\/[^/]+\.\w+$|^\/api\/v1\/changes\/[^/]+\/[^/]+\.svg$/;
const MAX_NAME = 150;

export interface StaticFile {
  /** Its path below the site's folder, such as /jobs/x/index.html. */
  file: string;
  /** How a link names it, such as /jobs/x/#runs. */
  href: string;
  /** The address at which the server gives its content. */
  address: string;
  /** The fields of the link that the file does not reflect. */
  dropped: string[];
}

const ruleFor = (path: string) => PAGE_RULES.find((rule) => rule.path.test(path));

export const isReadInBrowser = (path: string): boolean => ruleFor(path)?.inBrowser ?? false;

export function splitHref(href: string): { path: string; pairs: string[]; hash: string } {
  const [, path = "", query = "", hash = ""] = /^([^?#]*)(?:\?([^#]*))?(#.*)?$/s.exec(href)!;
  return { path, pairs: query.split("&").filter(Boolean), hash };
}

/** The file for one of the server's addresses, or null if only a server can answer it. With `hasOneView`, a page keeps
 * none of its fields. */
export function staticFileOf(href: string, hasOneView = false): StaticFile | null {
  const { path, pairs, hash } = splitHref(href);
  const names = path.split("/").slice(1).filter(Boolean).map(decodeURIComponent);
  // No address can hold these names, since a browser reads them as folders.
  if (names.some((name) => name === "." || name === "..")) return null;
  if (path.startsWith("/api/") || NAMED_FILE.test(path)) return answerFile(path, names, pairs);

  const { needsServer, inBrowser, keeps } = ruleFor(path) ?? {};
  if (needsServer) return null;
  const kept = pairs.filter((pair) => !hasOneView && keeps?.test(pair)).sort();
  const folder = ["", ...names.map(fileName), ...(kept.length > 0 ? [variantName(kept)] : []), ""].join("/");
  return {
    file: `${folder}index.html`,
    href: (inBrowser ? joined(folder, pairs) : folder) + hash,
    address: joined(path, kept),
    dropped: inBrowser ? [] : pairs.filter((pair) => !kept.includes(pair)).map(keyOf),
  };
}

function answerFile(path: string, names: string[], pairs: string[]): StaticFile {
  const format = pairs.find((pair) => keyOf(pair) === "format");
  const [, stem = names.at(-1)!, ownExtension] = (NAMED_FILE.test(path) && /^(.+)\.(\w+)$/.exec(names.at(-1)!)) || [];
  const usual = ownExtension ?? (path.startsWith("/api/v1/badges/") ? "svg" : "json");
  const extension = EXTENSIONS[format?.slice("format=".length) ?? ""] ?? usual;
  const kept = pairs.filter((pair) => !NOT_IN_FILE_NAME.test(pair)).sort();
  const folder = ["", ...names.slice(0, -1).map(fileName), ""].join("/");
  const file = `${folder}${fileName(stem)}${kept.length > 0 ? `@${shortHash(kept)}` : ""}.${extension}`;
  const dropped = pairs.map(keyOf).filter((key) => key === "asOf" || key === "frozen");
  return { file, href: file, address: joined(path, format ? [...kept, format] : kept), dropped };
}

const keyOf = (pair: string) => pair.split("=")[0]!;
const joined = (path: string, pairs: string[]) => (pairs.length > 0 ? `${path}?${pairs.join("&")}` : path);
const variantName = (pairs: string[]) => `@${fileName(pairs.map(decodeURIComponent).join(","))}`;

/** Characters that an address or a file system would read, and dots that would hide a name or make it look like one of
 * our own files. */
const UNSAFE = /[^\w.=,-]|^\.|\.$|\.(?=(html|json|csv|md|svg|xml|atom|js)$)/giu;

/** An ordinary name stays as it is. Any other is escaped with a tilde, so that no two names share a file. */
export function fileName(name: string): string {
  const escape = (character: string) =>
    Array.from(new TextEncoder().encode(character), (byte) => `~${byte.toString(16).padStart(2, "0")}`).join("");
  const escaped = name.replace(UNSAFE, escape);
  return escaped.length <= MAX_NAME ? escaped : `${escaped.slice(0, MAX_NAME - 26)}~~${shortHash(name)}`;
}

/** The server's path for a link to a page's folder, less the view that the link chose. A name that was cut stays so. */
export const pathOfFolder = (href: string): string =>
  href.replace(/\/@[^/]*$/, "").replace(/(?<!~)~(?=[0-9a-f]{2})/g, "%");
