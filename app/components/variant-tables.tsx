import type { Variants } from "@/lib/contracts/explore";
import { distinct } from "@/lib/base/collections";
import { formatInterval, formatShare } from "@/lib/base/format";
import { withQuery, type Query } from "@/lib/contracts/links";
import { Link } from "./link";
import { percentOf, RateTable } from "./rates";
import { Table } from "./table";

const runsPath = (scope: Query, ...label: string[]) => withQuery("/variants/runs", { ...scope, label });

export function VariantTables({ labels, matrix, scope }: Pick<Variants, "labels" | "matrix"> & { scope: Query }) {
  const toneOf = (standsApart: string | null) =>
    standsApart === "worse" ? "failed" : standsApart ? "passed" : "neutral";
  return (
    <div className="columns of-tables">
      {labels.map(({ label, unit, values }) => (
        <RateTable
          key={label}
          label={`Pass rate by ${label}`}
          head={`${label} (${unit})`}
          rows={values.map((side) => ({
            name: (
              <>
                {side.value}
                {side.standsApart && <span className={`small ${toneOf(side.standsApart)}`}> {side.standsApart}</span>}
              </>
            ),
            side,
            href: runsPath(scope, `${label}=${side.value}`),
            tone: toneOf(side.standsApart),
          }))}
        />
      ))}
      {matrix && <Matrix {...matrix} scope={scope} />}
    </div>
  );
}

function Matrix({ rows, columns, unit, cells, scope }: NonNullable<Variants["matrix"]> & { scope: Query }) {
  function cellAt(row: string, column: string) {
    const cell = cells.find((found) => found.row === row && found.column === column);
    if (!cell?.interval) return <span className="muted">no runs</span>;
    return (
      <>
        {percentOf(cell)} <span className="muted small">{formatInterval(cell.interval)}</span>
        <br />
        <Link className="small" href={runsPath(scope, `${rows}=${row}`, `${columns}=${column}`)}>
          {formatShare(cell)}
        </Link>
      </>
    );
  }
  return (
    <Table
      label={`Pass rate by ${rows} and ${columns}`}
      rows={distinct(cells.map(({ row }) => row)).sort()}
      columns={[
        { head: `${rows} by ${columns} (${unit})`, cell: (row) => row },
        ...distinct(cells.map(({ column }) => column))
          .sort()
          .map((column) => ({ head: column, kind: "number", cell: (row: string) => cellAt(row, column) })),
      ]}
    />
  );
}
