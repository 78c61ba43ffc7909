import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** Pages hold hundreds of links, and each page is worked out afresh, so none is fetched ahead. */
export const Link = (props: ComponentProps<typeof NextLink>) => <NextLink prefetch={false} {...props} />;

/** A link to another site, or just its text where there is none. */
export const Outside = ({ href, children }: { href: string | null | undefined; children: ReactNode }) =>
  href ? (
    <a href={href} rel="noreferrer">
      {children}
    </a>
  ) : (
    <>{children}</>
  );
