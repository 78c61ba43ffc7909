"use client";

import { usePathname, useRouter } from "next/navigation";
import type { ReactNode, SyntheticEvent } from "react";
import { withQuery } from "@/lib/contracts/links";

/** A form whose fields become the page's query string, less those left empty. It also works without scripts. */
export function QueryForm({ label, children }: { label: string; children: ReactNode }) {
  const [router, pathname] = [useRouter(), usePathname()];
  function submit(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    router.push(withQuery(pathname, Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>), {
      scroll: false,
    });
  }
  return (
    <form className="controls" aria-label={label} onSubmit={submit}>
      {children}
    </form>
  );
}
