import type { Breakdown, BreakdownRow } from "@/lib/contracts/breakdown";
import { formatCount, formatPart, plural } from "@/lib/base/format";
import { errorPath, testPath } from "@/lib/contracts/links";
import { Link } from "../components/link";
import { namerOf } from "../components/long-names";
import { TrendStatus } from "../components/marks";
import { Section } from "../components/section";
import { Table } from "../components/table";
import type { ReactNode } from "react";

const OPEN_ROWS = 5;

/** What became of each error and each failing test. */
export function Explanation({
  title,
  breakdown,
  download,
}: {
  title: string;
  breakdown: Breakdown;
  download: ReactNode;
}) {
  const { job, errors, tests, moreErrors, moreTests } = breakdown;
  if (errors.length + tests.length === 0) return null;
  return (
    <Section id="errors" title={title} aside={download}>
      <Rows noun="Error" rows={errors} more={moreErrors} pathOf={(id) => errorPath(id, { job })} />
      {tests.length > 0 && (
        <details>
          <summary className="small">{plural(tests.length + moreTests, "failing test")}</summary>
          <Rows noun="Test" rows={tests} more={moreTests} pathOf={(id) => testPath(id, { job })} />
        </details>
      )}
      <p className="small muted">
        Each row counts the runs that it hit. Among so many, some look strong by chance, so read them as leads
        {errors[0]?.declared && ", apart from the change's own error"}.
      </p>
    </Section>
  );
}

function Rows({
  noun,
  rows,
  more,
  pathOf,
}: {
  noun: string;
  rows: BreakdownRow[];
  more: number;
  pathOf(id: string): string;
}) {
  const share = ({ hit, runs }: BreakdownRow["before"]) =>
    runs === 0 ? <span className="muted">no runs</span> : formatPart(hit, runs);
  const named = namerOf(rows.map(({ title }) => title));
  const table = (some: BreakdownRow[], label: string) => (
    <Table
      label={label}
      rows={some}
      columns={[
        {
          head: noun,
          kind: "wide",
          cell: ({ id, title, declared, trend }) => (
            <>
              <Link href={pathOf(id)}>{named(title)}</Link>
              {declared && <p className="small muted">The error that the change is meant to remove.</p>}
              <p className="narrow-only">
                <TrendStatus trend={trend} />
              </p>
            </>
          ),
        },
        { head: "Before", kind: "number count", cell: ({ before }) => share(before) },
        { head: "After", kind: "number count", cell: ({ after }) => share(after) },
        { head: "Verdict", kind: "wide-only trend", cell: ({ trend }) => <TrendStatus trend={trend} /> },
      ]}
    />
  );
  const rest = rows.slice(OPEN_ROWS);
  return (
    <>
      {table(rows.slice(0, OPEN_ROWS), `${noun}s before and after`)}
      {rest.length > 0 && (
        <details>
          <summary className="small">
            {plural(rest.length, `more ${noun.toLowerCase()}`)}
            {more > 0 && ` (${formatCount(more)} rarer ones are left out)`}
          </summary>
          {table(rest, `More ${noun.toLowerCase()}s before and after`)}
        </details>
      )}
    </>
  );
}
