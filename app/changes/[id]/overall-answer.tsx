import type { ReactNode } from "react";
import { Link } from "@/app/components/link";
import { VerdictNotes, VerdictSentence } from "@/app/components/verdict";
import { formatEvidence } from "@/lib/base/format";
import type { ChangeReport } from "@/lib/contracts/changes";
import { withQuery } from "@/lib/contracts/links";
import { CAUSE_CAVEAT } from "@/lib/domain/verdict/verdict-words";
import { DECISIVE_EVIDENCE } from "@/lib/stats/thresholds";

/** The one answer for a change, and the page's only advice. `children` follow the next step. */
export function OverallAnswer({ overall, error, children }: ChangeReport & { children?: ReactNode }) {
  const { verdict, evidence, nextStep, notes } = overall;
  const [sentence = "", ...rest] = overall.summary.split(/(?<=\.) (?=[\dA-Z“])/);
  const leaning = evidence.regressed > Math.max(1, evidence.improved) ? "regressed" : "improved";
  const weight = `The evidence that it got ${leaning === "improved" ? "better" : "worse"} is ${formatEvidence(evidence[leaning])} to 1, and ${DECISIVE_EVIDENCE} decides.`;
  const isDecisive = verdict === "improved" || verdict === "regressed";
  return (
    <section className="stack" aria-label="The overall verdict">
      <VerdictSentence {...overall} summary={sentence} className="answer" />
      {rest.length > 0 && <p className="prose">{rest.join(" ")}</p>}
      {error !== null && (
        <p>
          The error:{" "}
          <Link href={withQuery("/search", { q: error })}>
            <code>{error}</code>
          </Link>
        </p>
      )}
      {nextStep && (
        <p className="inline" data-next-step>
          <span>
            <strong>Next:</strong> {nextStep}
          </span>
          {children}
        </p>
      )}
      <VerdictNotes
        notes={[...notes, ...(verdict === "no-data" ? [] : [weight]), ...(isDecisive ? [CAUSE_CAVEAT] : [])]}
      />
    </section>
  );
}
