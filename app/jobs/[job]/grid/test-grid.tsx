"use client";

import {
  useCallback,
  useDeferredValue,
  useEffect,
  useMemo,
  useRef,
  useState,
  type CSSProperties,
  type KeyboardEvent,
} from "react";
import { RunCell } from "@/app/components/marks";
import { formatCount, plural } from "@/lib/base/format";
import { unfold } from "@/lib/domain/run/fold-runs";
import { splitterOf } from "@/lib/render/words/shared-words";
import { describeColumn, RunsRow, type Column } from "./cells";
import { ColumnsInView } from "./in-view";
import { TestRows, type Table } from "./test-rows";
import "./grid.css";

/** What the HTML holds. */
const ROWS = { closed: 8, open: 50 };
const COLUMNS = 120;
/** Up to this many cells are all drawn, whether they show or not. */
const MAX_CELLS = ROWS.closed * COLUMNS;
const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

const clamp = (value: number, length: number) => Math.max(0, Math.min(value, length - 1));

interface Props extends Pick<Table, "grid" | "scope" | "kinds"> {
  job: string;
  /** The reader asked for more tests, so it starts with every row. */
  isOpen: boolean;
}

/** Tests by runs, oldest run on the left. It is one tab stop, with arrows inside. */
export function TestGrid({ job, grid, scope, kinds, isOpen }: Props) {
  const [unfolded, setUnfolded] = useState<number[]>([]);
  const [wantedRows, setWantedRows] = useState(isOpen ? Infinity : ROWS.closed);
  // Thousands of names are added in the background, so the page stays usable.
  const rowCount = Math.min(grid.tests.length, useDeferredValue(wantedRows, isOpen ? ROWS.open : ROWS.closed));
  const [columnCount, setColumnCount] = useState(COLUMNS);
  const [cursor, setCursor] = useState<[row: number, column: number] | null>(null);
  const frame = useRef<HTMLDivElement>(null);
  const columns = useMemo(
    () =>
      grid.columns
        .slice(-columnCount)
        .flatMap((column) => (unfolded.includes(column.start) ? unfold(column) : column))
        .map((column) => describeColumn(job, grid, column)),
    [job, grid, unfolded, columnCount],
  );
  const onUnfold = useCallback(({ start }: Column) => setUnfolded((before) => [...before, start]), []);
  const table = useMemo((): Table => {
    const names = grid.tests.slice(0, rowCount).map(({ name }) => name);
    const [sharedStart] = splitterOf(names)(names[0] ?? "");
    return { grid, scope, kinds, sharedStart, frame, onUnfold };
  }, [grid, scope, kinds, rowCount, onUnfold]);
  const [row, column] = [clamp(cursor?.[0] ?? 1, rowCount + 1), clamp(cursor?.[1] ?? Infinity, columns.length)];
  const activeCell = () => frame.current?.querySelector("#active-cell");
  useEffect(() => {
    if (cursor) activeCell()?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [cursor]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && event.target === frame.current)
      return activeCell()?.querySelector<HTMLElement>("a, button")?.click();
    const move = MOVES[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    setCursor([row + move[0], column + move[1]]);
  }

  const [isLarge, hiddenRuns] = [rowCount * columns.length > MAX_CELLS, columns[0]!.start];
  return (
    <>
      <div
        ref={frame}
        className="grid"
        role="grid"
        aria-label="Tests by run"
        aria-activedescendant="active-cell"
        aria-rowcount={rowCount + 1}
        aria-colcount={columns.length + 1}
        data-tall={rowCount > ROWS.closed ? "" : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        style={{ "--columns": columns.length } as CSSProperties}
      >
        <div>
          <ColumnsInView frame={frame} isLarge={isLarge}>
            <RunsRow columns={columns} activeColumn={row === 0 ? column : -1} onUnfold={onUnfold} />
            {rowCount > 0 && (
              <TestRows
                {...{ table, columns, isLarge }}
                start={0}
                end={rowCount}
                active={row > 0 ? [row - 1, column] : null}
              />
            )}
          </ColumnsInView>
        </div>
      </div>
      <div className="grid-key small muted">
        {rowCount < grid.tests.length && (
          <button onClick={() => setWantedRows(Infinity)}>Show all {plural(grid.tests.length, "test")}</button>
        )}
        {hiddenRuns > 0 && (
          <button onClick={() => setColumnCount(Infinity)}>Show older runs ({formatCount(hiddenRuns)})</button>
        )}
        {(["passed", "failed", "flaky"] as const).map((name) => (
          <span key={name}>
            <RunCell name={name} /> {name}
          </span>
        ))}
        {rowCount > 0 && <span>Blank: no result</span>}
        {columns.some(({ path }) => !path) && <span>A number counts a folded stretch. Click it to unfold.</span>}
      </div>
    </>
  );
}
