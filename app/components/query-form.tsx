"use client";

import type { ReactNode, SyntheticEvent } from "react";
import { withQuery } from "@/lib/contracts/links";
import { isReadInBrowser } from "@/lib/contracts/site/files";
import { isStatic } from "@/lib/contracts/site/site";
import { addressOf } from "@/lib/contracts/site/target";
import { useOpen, usePagePath } from "../shell/navigation";

interface Props {
  label?: string;
  /** The page that takes the fields, if it is not this one. */
  action?: string;
  className?: string;
  role?: string;
  children: ReactNode;
}

/** A form whose fields become a page's query string, less those left empty. It also works without scripts. A static
 * site leaves it out, unless that page reads its query in the browser. */
export function QueryForm({ label, action, className = "controls", role, children }: Props) {
  const [open, here] = [useOpen(), usePagePath()];
  const path = action ?? here;
  if (isStatic() && !isReadInBrowser(path)) return null;
  function submit(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    const query = Object.fromEntries([...fields.keys()].map((name) => [name, fields.getAll(name) as string[]]));
    open(withQuery(path, query), { scroll: path !== here });
  }
  return (
    <form action={action && addressOf(action)} className={className} role={role} aria-label={label} onSubmit={submit}>
      {children}
    </form>
  );
}
