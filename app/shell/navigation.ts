"use client";

import { usePathname, useRouter } from "next/navigation";
import { createContext, useContext, useSyncExternalStore } from "react";
import { currentSite, isStatic } from "@/lib/contracts/site/site";
import { targetOf } from "@/lib/contracts/site/target";

/** A file's address does not give back the page's, so a static site's layout states it. */
export const PublishedPath = createContext<string | null>(null);

/** The path of the page that is showing, without the site's base. */
export function usePagePath(): string {
  const [published, pathname] = [useContext(PublishedPath), usePathname()];
  // The server has taken the base off before Next sees a request.
  return published ?? (typeof window === "undefined" ? pathname : pathname.slice(currentSite().base.length) || "/");
}

/** Returns how to follow a link from a script. It does nothing where a static site has no such page, so a control
 * that changes the query must first ask `isStatic`. */
export function useOpen(): (href: string, options?: { scroll?: boolean }) => void {
  const [router, here] = [useRouter(), usePagePath()];
  return (href, options) => {
    const target = targetOf(href, here).href;
    if (!target) return;
    if (isStatic()) location.assign(target);
    else router.push(target, options);
  };
}

const neverChanges = () => () => {};

/** The query of a static page, which only the browser knows. It is null on a server, and until scripts have loaded. */
export function useStaticQuery(): URLSearchParams | null {
  const search = useSyncExternalStore(
    neverChanges,
    () => (isStatic() ? location.search : null),
    () => null,
  );
  return search === null ? null : new URLSearchParams(search);
}
