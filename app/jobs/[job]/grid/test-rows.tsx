import { memo, type CSSProperties, type RefObject } from "react";
import type { KINDS } from "@/app/components/cost-tables";
import { PlainLink } from "@/app/components/link";
import { formatCount, formatDay } from "@/lib/base/format";
import { testPath, type Query } from "@/lib/contracts/links";
import { CELL, countCells, decodeCells } from "@/lib/domain/failure/test-history";
import type { FoldedGrid } from "@/lib/reports/job/grid";
import { TestCells, type Column } from "./cells";
import { useIsNear } from "./in-view";

/** Rows are nested in blocks of this many, and so are blocks, so that the browser has few to watch. */
const BLOCK = 6;
/** A frame holds at most this many rows at its top. */
const ROWS_AT_FIRST = 18;

/** What is the same for every row. */
export interface Table {
  grid: FoldedGrid;
  /** The job and dates, which links to a test keep. */
  scope: Query;
  kinds: typeof KINDS;
  /** The words that every name starts with. */
  sharedStart: string;
  frame: RefObject<HTMLElement | null>;
  onUnfold(column: Column): void;
}

interface Props {
  table: Table;
  columns: Column[];
  /** The tests from `start` up to, and not including, `end`. */
  start: number;
  end: number;
  isLarge: boolean;
  /** The keyboard's test and column. It is null unless that test is one of these. */
  active: [test: number, column: number] | null;
}

export const TestRows = memo(function TestRows(props: Props) {
  const { start, end, active } = props;
  if (end - start <= BLOCK) return <Block {...props} />;
  let size = BLOCK;
  while (size * BLOCK < end - start) size *= BLOCK;
  return Array.from({ length: Math.ceil((end - start) / size) }, (_, index) => {
    const [from, to] = [start + index * size, Math.min(end, start + (index + 1) * size)];
    return (
      <div key={from} className="grid-block" style={{ "--rows": to - from } as CSSProperties}>
        <TestRows
          {...props}
          start={from}
          end={to}
          active={active && active[0] >= from && active[0] < to ? active : null}
        />
      </div>
    );
  });
});

function Block({ table, columns, start, end, isLarge, active }: Props) {
  const [element, isNear] = useIsNear(table.frame, start < ROWS_AT_FIRST);
  return (
    <div ref={element} role="rowgroup">
      {table.grid.tests.slice(start, end).map((test, offset) => {
        const activeColumn = active?.[0] === start + offset ? active[1] : -1;
        return (
          <div key={test.id} role="row" aria-rowindex={start + offset + 2}>
            <TestName table={table} test={test} />
            {(isNear || !isLarge || activeColumn >= 0) && (
              <TestCells {...{ test, columns, activeColumn, isLarge }} onUnfold={table.onUnfold} />
            )}
          </div>
        );
      })}
    </div>
  );
}

type NameProps = { table: Table; test: FoldedGrid["tests"][number] };

/** The last failure's date tells where to look for it, since a phone shows only the newest runs. */
const TestName = memo(function TestName({ table: { grid, scope, kinds, sharedStart }, test }: NameProps) {
  const kind = test.kind && test.kind !== "rare" ? kinds[test.kind] : null;
  const cells = decodeCells(test.cells);
  const last = grid.runs[cells.findLastIndex((cell) => cell === CELL.failed || cell === CELL.flaky)];
  const { failed, flaky } = countCells(cells);
  const counts = [
    failed > flaky && `failed ${formatCount(failed - flaky)}×`,
    flaky > 0 && `flaky ${formatCount(flaky)}×`,
  ];
  return (
    <div role="rowheader">
      <PlainLink href={testPath(test.id, scope)} tabIndex={-1} title={test.name}>
        {sharedStart && "… "}
        {test.name.slice(sharedStart.length) || "(no name)"}
      </PlainLink>{" "}
      <span className="grid-status muted">
        {kind && (
          <span className={kind.mark === "failed" ? "failed" : undefined} title={kind.meaning}>
            {kind.word},{" "}
          </span>
        )}
        {counts.filter(Boolean).join(", ")}
        {last && `, last on ${formatDay(last[0])}`}
      </span>
    </div>
  );
});
