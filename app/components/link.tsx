"use client";

import NextLink, { useLinkStatus } from "next/link";
import type { ComponentProps, ReactNode } from "react";

const Pending = () => useLinkStatus().pending && <span className="loading-bar" aria-hidden />;

/** Pages hold hundreds of links, and each page is worked out afresh, so none is fetched ahead. */
export const Link = ({ children, ...props }: ComponentProps<typeof NextLink>) => (
  <NextLink prefetch={false} {...props}>
    {children}
    <Pending />
  </NextLink>
);

/** A link to another site, or just its text where there is none. */
export const Outside = ({ href, children }: { href: string | null | undefined; children: ReactNode }) =>
  href ? (
    <a href={href} rel="noreferrer">
      {children}
    </a>
  ) : (
    <>{children}</>
  );
