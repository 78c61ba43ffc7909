import type { JobComparison } from "@/lib/contracts/comparison";
import { formatEvidence } from "@/lib/base/format";
import { runPath } from "@/lib/contracts/links";
import { EvidenceChart } from "../charts/evidence-chart";
import { Link } from "../components/link";
import { OutcomeStatus } from "../components/marks";
import { Section } from "../components/section";
import { Table } from "../components/table";

export function EvidenceGrowth({ job, trail, verdict, isPooled }: JobComparison & { isPooled?: boolean }) {
  return (
    <Section title="How the evidence grew">
      <EvidenceChart job={job} trail={trail} direction={verdict === "regressed" ? "regressed" : "improved"} />
      {isPooled && (
        <p className="small muted">
          These are the odds of the one-job formula. The answer above rests on the pooled one, so its odds differ.
        </p>
      )}
      <details>
        <summary className="small">As a table</summary>
        <Table
          label="The evidence after each run"
          compact
          rows={trail}
          columns={[
            {
              head: "Run",
              kind: "number",
              cell: ({ runs, buildId }) => <Link href={runPath(job, buildId)}>{runs}</Link>,
            },
            { head: "Outcome", cell: ({ passed }) => <OutcomeStatus outcome={passed ? "passed" : "failed"} /> },
            { head: "For improved", kind: "number", cell: ({ improved }) => formatEvidence(improved) },
            { head: "For regressed", kind: "number", cell: ({ regressed }) => formatEvidence(regressed) },
          ]}
        />
      </details>
    </Section>
  );
}
