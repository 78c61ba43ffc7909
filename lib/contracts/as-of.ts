import { withQuery } from "./links";
import { splitHref } from "./site/files";

/** The pages that can show the past, and the files that they offer of errors, tests, variants and runs. */
const TAKES_AS_OF = [
  /^\/(errors|regressions|tests|variants|variants\/runs)?$/,
  /^\/(branches|changes|errors|jobs|tests)\/[^/]+$/,
  /^\/jobs\/[^/]+\/runs\/[^/]+$/,
  /^\/pulls\/./,
  /^\/api\/v1\/(errors|tests|variants|jobs\/[^/]+\/runs)(\/|$)/,
];

/** One of our addresses at a moment, if it can show one and does not name its own. */
export function hrefAsOf(href: string, asOf: string): string {
  const { path, pairs, hash } = splitHref(href);
  if (!TAKES_AS_OF.some((pattern) => pattern.test(path)) || pairs.some((pair) => pair.startsWith("asOf="))) return href;
  return `${path}?${[...pairs, withQuery("", { asOf }).slice(1)].join("&")}${hash}`;
}
