"use client";

import { useSearchParams } from "next/navigation";
import { useEffect } from "react";
import { usePagePath } from "./navigation";

const SHOWN = "flakeproof:shown";

const sections = () => [...document.querySelectorAll<HTMLDetailsElement>("main details")];
const titleOf = (section: HTMLDetailsElement) => section.querySelector("summary")?.textContent ?? "";
const keyOfPage = () => `flakeproof:open:${location.pathname}${location.search}`;

/** Going back renders a page afresh, which would shut the sections that its reader had opened. This opens them again. */
export function KeptSections() {
  const page = `${usePagePath()}?${useSearchParams()}`;

  useEffect(() => {
    const remember = () =>
      sessionStorage.setItem(keyOfPage(), JSON.stringify(sections().flatMap((one) => (one.open ? titleOf(one) : []))));
    const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    let hasGoneBack = arrival?.type === "back_forward";
    function restore() {
      const titles = hasGoneBack ? (JSON.parse(sessionStorage.getItem(keyOfPage()) ?? "[]") as string[]) : [];
      for (const section of sections()) if (titles.includes(titleOf(section))) section.open = true;
    }
    const leave = () => {
      hasGoneBack = false;
      remember();
    };
    const goBack = () => void (hasGoneBack = true);
    const stop = new AbortController();
    const options = { capture: true, signal: stop.signal };
    // Every way to another page starts with one of these.
    for (const event of ["click", "submit", "keydown", "pagehide"]) addEventListener(event, leave, options);
    addEventListener("popstate", goBack, options);
    addEventListener(SHOWN, restore, options);
    return () => stop.abort();
  }, []);

  useEffect(() => void dispatchEvent(new Event(SHOWN)), [page]);
  return null;
}
