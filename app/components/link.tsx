"use client";

import NextLink, { useLinkStatus } from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { isStatic } from "@/lib/contracts/site/site";
import { targetOf } from "@/lib/contracts/site/target";
import { useHrefAsOf } from "../shell/as-of";
import { usePagePath } from "../shell/navigation";

/** `href` is the address on a server at the root of its host, as lib/contracts/links.ts makes it. */
type Props = ComponentProps<"a"> & { href: string };

const Pending = () => useLinkStatus().pending && <span className="loading-bar" aria-hidden />;

/** A link to one of our pages. Pages hold hundreds, and each page is worked out afresh, so none is fetched ahead. */
export function Link({ scroll, replace, ...props }: Props & { scroll?: boolean; replace?: boolean }) {
  const href = useHrefAsOf(props.href);
  if (isStatic()) return <PlainLink {...props} />;
  return (
    <NextLink {...props} href={targetOf(href).href!} prefetch={false} scroll={scroll} replace={replace}>
      {props.children}
      <Pending />
    </NextLink>
  );
}

/** A bare anchor: for a file or an API route, inside a drawing, or where a page has thousands. */
export function PlainLink({ href, ...props }: Props) {
  const target = targetOf(useHrefAsOf(href), usePagePath());
  if (target.isLeftOut) return null;
  return <a {...props} href={target.href} aria-label={target.href && props["aria-label"]} />;
}

/** A link to another site, or just its text where there is none. */
export const Outside = ({ href, children }: { href: string | null | undefined; children: ReactNode }) =>
  href ? (
    <a href={href} rel="noreferrer">
      {children}
    </a>
  ) : (
    <>{children}</>
  );
