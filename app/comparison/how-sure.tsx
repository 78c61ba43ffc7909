import type { ReactNode } from "react";
import { CAUSE_CAVEAT } from "@/lib/render/words/verdict-words";

/** The foot of a verdict's card, which holds the statistics behind it. */
export const HowSure = ({ children }: { children: ReactNode }) => (
  <details className="how-sure">
    <summary>How sure is this?</summary>
    <div className="stack">
      {children}
      <p className="prose muted">{CAUSE_CAVEAT}</p>
    </div>
  </details>
);
