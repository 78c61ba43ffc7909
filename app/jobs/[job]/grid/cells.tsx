import { memo, useMemo, useState, type CSSProperties, type PointerEvent, type ReactNode } from "react";
import { PlainLink } from "@/app/components/link";
import { RunCell } from "@/app/components/marks";
import { formatCount, formatDate, formatDay, formatTime, plural } from "@/lib/base/format";
import { runPath } from "@/lib/contracts/links";
import { CELL, countCells, decodeCells } from "@/lib/domain/failure/test-history";
import type { GridColumn } from "@/lib/domain/run/fold-runs";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";
import type { FoldedGrid } from "@/lib/reports/job/grid";
import { useInView } from "./in-view";
import { joinColumns, type Span } from "./spans";

const STATUSES = [null, "passed", "failed", "flaky"] as const;

export type Column = ReturnType<typeof describeColumn>;

/** Worked out once for a column, since every cell in it says the same. A folded one has no `path`. */
export function describeColumn(job: string, { runs, revisions }: FoldedGrid, { start, end }: GridColumn) {
  const own = runs.slice(start, end);
  const [at, buildId, outcome] = own.at(-1)!;
  const count = (wanted: string) => own.filter((run) => run[2] === wanted).length;
  const isFolded = own.length > 1;
  const label = isFolded
    ? `${plural(own.length, "run")} from ${formatDate(own[0]![0])} to ${formatDate(at)}`
    : [formatTime(at), `build ${buildId}`, revisions[start]].filter(Boolean).join(", ");
  const results = { passed: count("passed"), failed: count("failed"), flaky: 0 };
  return {
    start,
    end,
    day: formatDay(own[0]![0]),
    outcome,
    label,
    results,
    path: isFolded ? null : runPath(job, buildId),
  };
}

interface RowProps {
  columns: Column[];
  /** -1 unless the keyboard's cell is in this row. */
  activeColumn: number;
  onUnfold(column: Column): void;
}

interface CellProps extends Omit<RowProps, "activeColumn">, Span {
  isActive: boolean;
  /** The cell before it is not drawn, so it has to say where it stands. */
  isAfterGap: boolean;
}

function Cell({
  first,
  end,
  isActive,
  isAfterGap,
  label,
  children,
}: CellProps & { label: string; children: ReactNode }) {
  const width = end - first > 1 ? end - first : undefined;
  return (
    <div
      role="gridcell"
      id={isActive ? "active-cell" : undefined}
      aria-colindex={isAfterGap ? first + 2 : undefined}
      aria-colspan={width}
      aria-label={label}
      title={label}
      style={{
        gridColumnStart: isAfterGap ? `calc(var(--first-line) + ${first})` : undefined,
        gridColumnEnd: width && `span ${width}`,
      }}
    >
      {children}
    </div>
  );
}

function useCells(spans: Span[], { activeColumn, ...row }: RowProps): CellProps[] {
  return useInView(spans, activeColumn).map((span, index, drawn) => ({
    ...row,
    ...span,
    isActive: span.first === activeColumn,
    isAfterGap: span.first !== (drawn[index - 1]?.end ?? 0),
  }));
}

type FoldProps = Pick<RowProps, "onUnfold"> & { column: Column; results: Column["results"]; children?: ReactNode };

/** Counts the failures of a folded stretch, or else its passes. */
function Fold({ column, results: { passed, failed, flaky }, onUnfold, children }: FoldProps) {
  const [kind, count] =
    failed > 0 ? [failed > flaky ? "failed" : "flaky", failed] : [passed > 0 ? "passed" : "none", passed];
  return (
    <button tabIndex={-1} aria-label={`Unfold ${column.label}`} onClick={() => onUnfold(column)}>
      {children}
      <span className="grid-fold" data-fold={kind}>
        {count > 999 ? `${Math.floor(count / 1000)}k` : count || "–"}
      </span>
    </button>
  );
}

const foldLabel = ({ label }: Column, { passed, failed }: Column["results"]) =>
  `${formatCount(failed)} failed and ${formatCount(passed)} passed in ${label}`;

const RunsCell = memo(function RunsCell(cell: CellProps) {
  const { columns, first, onUnfold } = cell;
  const column = columns[first]!;
  const { day, outcome, path, results } = column;
  const label = path ? `${OUTCOME_WORDS[outcome]}: ${column.label}` : foldLabel(column, results);
  const hasDate = day !== columns[first - 1]?.day || first === columns.length - 1;
  const date = <span className="grid-day">{hasDate && day.replace(" ", "\n")}</span>;
  return (
    <Cell {...cell} label={label}>
      {path ? (
        <PlainLink href={path} tabIndex={-1} aria-label={label}>
          {date}
          <RunCell name={outcome} />
        </PlainLink>
      ) : (
        <Fold column={column} results={results} onUnfold={onUnfold}>
          {date}
        </Fold>
      )}
    </Cell>
  );
});

/** It is always drawn whole, so that scrolling sideways changes nothing in it. */
export function RunsRow({ activeColumn, ...row }: RowProps) {
  return (
    <div role="row" className="grid-runs" aria-rowindex={1}>
      <div role="rowheader">The whole run</div>
      {row.columns.map(({ start }, place) => (
        <RunsCell
          key={start}
          {...row}
          first={place}
          end={place + 1}
          isActive={place === activeColumn}
          isAfterGap={false}
        />
      ))}
    </div>
  );
}

const resultPath = (path: string, testId: string) => `${path}?test=${testId}#test-${testId}`;

type TestCellProps = CellProps & { id: string; cells: Uint8Array };

/** Passes side by side are one picture, with a link or a button laid over whichever the pointer is on. */
function Passes({ id, cells, columns, first, end, onUnfold }: TestCellProps) {
  const [pointed, setPointed] = useState<number | null>(null);
  function point({ currentTarget, clientX }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.floor(((clientX - left) / width) * (end - first)));
  }
  function controlOf(column: Column) {
    const { path, label, start, end } = column;
    const title = path ? `passed: ${label}` : foldLabel(column, countCells(cells.subarray(start, end)));
    const props = { title, tabIndex: -1, style: { "--place": pointed } as CSSProperties };
    if (path) return <PlainLink {...props} href={resultPath(path, id)} aria-label={title} />;
    return <button {...props} aria-label={`Unfold ${label}`} onClick={() => onUnfold(column)} />;
  }
  const column = pointed === null ? undefined : columns.slice(first, end)[pointed];
  return (
    <div className="grid-passes" onPointerOver={point} onPointerMove={point} onPointerDown={point}>
      {column && controlOf(column)}
    </div>
  );
}

const TestCell = memo(function TestCell({ id, cells, ...cell }: TestCellProps) {
  const { columns, first, onUnfold } = cell;
  const column = columns[first]!;
  const { start, path } = column;
  const status = STATUSES[cells[start]!];
  const last = columns[cell.end - 1]!;
  const results = countCells(cells.subarray(start, last.end));
  const hasRun = results.passed + results.failed > 0;
  if (last !== column) {
    const what = hasRun ? `${formatCount(results.passed)} passed` : "no result";
    return (
      <Cell {...cell} label={`${what} in ${plural(last.end - start, "run")} from ${column.day} on`}>
        {hasRun && <Passes {...cell} id={id} cells={cells} />}
      </Cell>
    );
  }
  const label = path || !hasRun ? `${status ?? "no result"}: ${column.label}` : foldLabel(column, results);
  return (
    <Cell {...cell} label={label}>
      {path && status ? (
        <PlainLink href={resultPath(path, id)} tabIndex={-1} aria-label={label} data-status={status}>
          <RunCell name={status} />
        </PlainLink>
      ) : (
        hasRun && <Fold column={column} results={results} onUnfold={onUnfold} />
      )}
    </Cell>
  );
});

/** Null if the test failed in any of the column's runs. */
function quietKind(cells: Uint8Array, { start, end }: Column): "passed" | "blank" | null {
  let kind: "passed" | "blank" = "blank";
  for (let place = start; place < end; place++) {
    if (cells[place] === CELL.failed || cells[place] === CELL.flaky) return null;
    if (cells[place] === CELL.passed) kind = "passed";
  }
  return kind;
}

type TestProps = RowProps & { test: FoldedGrid["tests"][number]; isLarge: boolean };

/** In a large grid, passes side by side share a cell, and so do blanks. The keyboard's cell stands alone. */
export function TestCells({ test, isLarge, ...row }: TestProps) {
  const { columns, activeColumn } = row;
  const cells = useMemo(() => decodeCells(test.cells), [test]);
  const spans = useMemo(
    () =>
      joinColumns(columns.length, (place) =>
        isLarge && place !== activeColumn ? quietKind(cells, columns[place]!) : null,
      ),
    [cells, columns, isLarge, activeColumn],
  );
  return useCells(spans, row).map((cell) => (
    <TestCell key={columns[cell.first]!.start} {...cell} id={test.id} cells={cells} />
  ));
}
