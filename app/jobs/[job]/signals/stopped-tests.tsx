import { Link } from "@/app/components/link";
import { Status } from "@/app/components/marks";
import { Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import { formatDate, plural } from "@/lib/base/format";
import { testPath } from "@/lib/contracts/links";
import type { StoppedTestReport } from "@/lib/contracts/tests";
import { passesWithoutInWords } from "@/lib/render/words/test-words";

const MOST_ROWS = 20;

export function StoppedTests({ tests }: { tests: StoppedTestReport[] }) {
  if (tests.length === 0) return null;
  const failing = tests.filter(({ wasFailing }) => wasFailing).length;
  return (
    <Section id="stopped" title="Tests that stopped running">
      <p>{passesWithoutInWords(tests.length, failing)}</p>
      <Table
        label="Tests that stopped running"
        rows={tests.slice(0, MOST_ROWS)}
        columns={[
          { head: "Test", kind: "wide", cell: ({ id, name }) => <Link href={testPath(id)}>{name}</Link> },
          {
            head: "Last result",
            cell: ({ wasFailing }) => (
              <Status name={wasFailing ? "failed" : "passed"}>{wasFailing ? "Failed" : "Passed"}</Status>
            ),
          },
          { head: "Missing since", kind: "number", cell: ({ since }) => formatDate(since) },
        ]}
      />
      {tests.length > MOST_ROWS && <p className="small muted">And {plural(tests.length - MOST_ROWS, "more test")}.</p>}
    </Section>
  );
}
