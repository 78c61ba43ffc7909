import { Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import { Time } from "@/app/components/time";
import { formatCount } from "@/lib/base/format";
import type { JobReport } from "@/lib/contracts/jobs";

export function Outages({ outages }: Pick<JobReport, "outages">) {
  if (outages.length === 0) return null;
  return (
    <Section id="outages" title="Left out of its rate">
      <Table
        label="Declared outages"
        rows={outages}
        columns={[
          { head: "Declared outage", kind: "wide", cell: ({ text }) => text },
          { head: "From", kind: "number", cell: ({ from }) => <Time at={from} /> },
          { head: "To", kind: "number wide-only", cell: ({ to }) => <Time at={to} /> },
          { head: "Failed", kind: "number", cell: ({ failed }) => formatCount(failed) },
          { head: "Passed", kind: "number wide-only", cell: ({ passed }) => formatCount(passed) },
        ]}
      />
    </Section>
  );
}
