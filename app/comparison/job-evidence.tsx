import type { Breakdown } from "@/lib/contracts/breakdown";
import type { JobComparison } from "@/lib/contracts/comparison";
import { Doubts } from "./doubts";
import { EvidenceGrowth } from "./evidence-growth";

interface Props {
  comparison: JobComparison;
  breakdown: Breakdown;
  /** The page's answer is a change's, which the pooled evidence decides. */
  isPooled?: boolean;
}

export const JobEvidence = ({ comparison, breakdown, isPooled }: Props) =>
  comparison.verdict !== "no-data" && (
    <div className="columns">
      <EvidenceGrowth {...comparison} isPooled={isPooled} />
      <Doubts comparison={comparison} breakdown={breakdown} />
    </div>
  );
