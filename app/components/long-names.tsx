import type { ReactNode } from "react";
import { splitterOf } from "@/lib/render/words/shared-words";

/** Shows each of a list's names whole, but plays down the words that they all share. */
export function namerOf(names: readonly string[]): (name: string) => ReactNode {
  const split = splitterOf(names);
  return function Name(name) {
    const [start, own, end] = split(name);
    return (
      <>
        <span className="muted">{start}</span>
        {own || "(no name)"}
        <span className="muted">{end}</span>
      </>
    );
  };
}
