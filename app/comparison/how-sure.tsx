import type { ReactNode } from "react";
import type { Breakdown } from "@/lib/contracts/breakdown";
import type { JobComparison } from "@/lib/contracts/comparison";
import { CAUSE_CAVEAT } from "@/lib/domain/verdict/verdict-words";
import { Doubts } from "./doubts";
import { EvidenceTrail } from "./evidence-trail";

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

export const JobEvidence = ({ comparison, breakdown }: { comparison: JobComparison; breakdown: Breakdown }) =>
  comparison.verdict !== "no-data" && (
    <div className="columns">
      <EvidenceTrail {...comparison} />
      <Doubts comparison={comparison} breakdown={breakdown} />
    </div>
  );
