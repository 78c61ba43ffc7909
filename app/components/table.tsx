import type { ReactNode } from "react";

export interface Column<Row> {
  head: ReactNode;
  cell(row: Row): ReactNode;
  /** `wide` takes the spare room and wraps; `number` is right-aligned; `wide-only` is dropped on a phone. */
  kind?: string;
}

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  columns: (Column<Row> | false)[];
  empty?: ReactNode;
  compact?: boolean;
}

export function Table<Row>({ label, rows, columns, empty, compact }: Props<Row>) {
  const shown = columns.filter((column) => column !== false);
  if (rows.length === 0) return <p className="muted">{empty}</p>;
  return (
    <div className="table-frame">
      <table aria-label={label} className={compact ? "compact" : undefined}>
        <thead>
          <tr>
            {shown.map(({ head, kind }, index) => (
              <th key={index} scope="col" className={kind}>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            <tr key={place}>
              {shown.map(({ cell, kind }, index) => (
                <td key={index} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
