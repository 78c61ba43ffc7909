"use client";

import { createContext, useContext, type ReactNode } from "react";
import { hrefAsOf } from "@/lib/contracts/as-of";
import { withQuery } from "@/lib/contracts/links";

const AsOf = createContext<string | null>(null);

/** The links inside lead to this moment, so that a count and the list behind it agree. With null they lead to today. */
export const LinksAsOf = ({ asOf, children }: { asOf: string | null; children: ReactNode }) => (
  <AsOf value={asOf}>{children}</AsOf>
);

/** A link at its page's moment. One that starts with `?` is from `view.href`, which has kept the moment already. */
export function useHrefAsOf(href: string): string {
  const asOf = useContext(AsOf);
  return asOf ? hrefAsOf(href, asOf) : href;
}

/** Markup with bare links to runs, which lead to its page's moment too. */
export function RunLinks({ markup, className }: { markup: string; className: string }) {
  const asOf = useContext(AsOf);
  const __html = asOf ? markup.replace(/ href="[^"]*/g, (start) => start + withQuery("", { asOf })) : markup;
  return <span className={className} aria-hidden dangerouslySetInnerHTML={{ __html }} />;
}
