"use client";

import { targetOf } from "@/lib/contracts/site/target";
import { usePagePath } from "../shell/navigation";
import { Link } from "./link";

/** A static site shows only the tabs that it has pages for, and none where that leaves no choice. */
export function Tabs({ label, tabs }: { label: string; tabs: { name: string; href: string; current: boolean }[] }) {
  const here = usePagePath();
  const shown = tabs.filter(({ href }) => targetOf(href, here).href);
  if (shown.length < Math.min(2, tabs.length)) return null;
  return (
    <nav className="tabs" aria-label={label}>
      {shown.map(({ name, href, current }) => (
        <Link key={href} href={href} scroll={false} aria-current={current ? "true" : undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}

export const NextPage = ({ href }: { href: string }) =>
  targetOf(href, usePagePath()).href ? (
    <Link href={href}>Next page</Link>
  ) : (
    <span className="muted">The list goes on in its CSV file.</span>
  );
