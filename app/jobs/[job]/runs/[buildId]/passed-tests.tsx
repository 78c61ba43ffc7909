import { Link } from "@/app/components/link";
import { CsvLink } from "@/app/components/section";
import { Table } from "@/app/components/table";
import type { RunDetail } from "@/lib/contracts/run-detail";
import type { RunTest } from "@/lib/contracts/runs";
import { formatDuration, plural } from "@/lib/base/format";
import { runPath, testPath } from "@/lib/contracts/links";

const LISTED = 100;

interface Props {
  run: RunDetail;
  /** A test that a link points at, which is shown however long the list is. */
  chosen: string | undefined;
}

const firstAndChosen = (tests: RunTest[], chosen: string | undefined) =>
  tests.filter(({ id }, place) => place < LISTED || id === chosen);

export function PassedTests({ run: { job, buildId, tests }, chosen }: Props) {
  const passed = tests.filter(({ status }) => status === "passed").sort((a, b) => (b.seconds ?? 0) - (a.seconds ?? 0));
  if (passed.length === 0) return null;
  return (
    <details className="card" open={passed.some(({ id }) => id === chosen)}>
      <summary>{plural(passed.length, "passed test")}, slowest first</summary>
      <Table
        label="Passed tests"
        compact
        rows={firstAndChosen(passed, chosen)}
        columns={[
          {
            head: "Test",
            kind: "wide",
            cell: ({ id, name }) => (
              <Link
                id={tests.find((test) => test.id === id)?.status === "passed" ? `test-${id}` : undefined}
                href={testPath(id)}
              >
                {name || "(no name)"}
              </Link>
            ),
          },
          { head: "Took", kind: "number", cell: ({ seconds }) => seconds !== null && formatDuration(seconds) },
        ]}
      />
      <p className="small muted">
        {passed.length > LISTED && `These are the slowest ${LISTED}. `}Every test:{" "}
        <CsvLink path={runPath(job, buildId)} />
      </p>
    </details>
  );
}
