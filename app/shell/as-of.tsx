"use client";

import { createContext, useContext, type ReactNode } from "react";
import { withQuery } from "@/lib/contracts/links";
import { splitHref } from "@/lib/contracts/site/files";

/** The pages that can show the past, and the files that they offer of errors, tests and variants. */
const TAKES_AS_OF = [
  /^\/(errors|regressions|tests|variants|variants\/runs)?$/,
  /^\/(branches|changes|errors|jobs|tests)\/[^/]+$/,
  /^\/jobs\/[^/]+\/runs\/[^/]+$/,
  /^\/pulls\/./,
  /^\/api\/v1\/(errors|tests|variants)(\/|$)/,
];

const AsOf = createContext<string | null>(null);

/** The links inside lead to this moment, so that a count and the list behind it agree. With null they lead to today. */
export const LinksAsOf = ({ asOf, children }: { asOf: string | null; children: ReactNode }) => (
  <AsOf value={asOf}>{children}</AsOf>
);

/** A link at its page's moment. One that starts with `?` is from `view.href`, which has kept the moment already. */
export function useHrefAsOf(href: string): string {
  const asOf = useContext(AsOf);
  if (!asOf) return href;
  const { path, pairs, hash } = splitHref(href);
  if (!TAKES_AS_OF.some((pattern) => pattern.test(path)) || pairs.some((pair) => pair.startsWith("asOf="))) return href;
  return `${path}?${[...pairs, withQuery("", { asOf }).slice(1)].join("&")}${hash}`;
}

/** Markup with bare links to runs, which lead to its page's moment too. */
export function RunLinks({ markup, className }: { markup: string; className: string }) {
  const asOf = useContext(AsOf);
  const __html = asOf ? markup.replace(/ href="[^"]*/g, (start) => start + withQuery("", { asOf })) : markup;
  return <span className={className} aria-hidden dangerouslySetInnerHTML={{ __html }} />;
}
