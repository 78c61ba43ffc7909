import type { Breakdown } from "@/lib/contracts/breakdown";
import type { JobComparison } from "@/lib/contracts/comparison";
import { Doubts } from "./doubts";
import { EvidenceGrowth } from "./evidence-growth";

export const JobEvidence = ({ comparison, breakdown }: { comparison: JobComparison; breakdown: Breakdown }) =>
  comparison.verdict !== "no-data" && (
    <div className="columns">
      <EvidenceGrowth {...comparison} />
      <Doubts comparison={comparison} breakdown={breakdown} />
    </div>
  );
