"use client";

import { useCallback, useEffect, useMemo, useRef, useState, type CSSProperties, type KeyboardEvent } from "react";
import type { KINDS } from "@/app/components/cost-tables";
import { PlainLink } from "@/app/components/link";
import { RunCell } from "@/app/components/marks";
import { formatCount, formatDay, plural } from "@/lib/base/format";
import { testPath, type Query } from "@/lib/contracts/links";
import { CELL, countCells, decodeCells } from "@/lib/domain/failure/test-history";
import { unfold } from "@/lib/domain/run/fold-runs";
import { splitterOf } from "@/lib/render/words/shared-words";
import type { FoldedGrid } from "@/lib/reports/job/grid";
import { describeColumn, RunsRow, TestRow, type Column } from "./rows";
import "./grid.css";

/** What the HTML holds, and what each press of a button adds. */
const ROWS = { first: 8, more: 50 };
const COLUMNS = 120;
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

interface Props {
  job: string;
  grid: FoldedGrid;
  /** The job and dates, which links to a test keep. */
  scope: Query;
  kinds: typeof KINDS;
  /** The reader asked for more tests, so it starts with more rows. */
  isOpen: boolean;
}

/** Tests by runs, oldest run on the left. It is one tab stop, with arrows inside. */
export function TestGrid({ job, grid, scope, kinds, isOpen }: Props) {
  const [unfolded, setUnfolded] = useState<number[]>([]);
  const [rowCount, setRowCount] = useState(isOpen ? ROWS.more : ROWS.first);
  const [columnCount, setColumnCount] = useState(COLUMNS);
  const [cursor, setCursor] = useState<[row: number, column: number] | null>(null);
  const frame = useRef<HTMLDivElement>(null);
  const tests = grid.tests.slice(0, rowCount);
  const columns = useMemo(
    () =>
      grid.columns
        .slice(-columnCount)
        .flatMap((column) => (unfolded.includes(column.start) ? unfold(column) : column))
        .map((column) => describeColumn(job, grid, column)),
    [job, grid, unfolded, columnCount],
  );
  const onUnfold = useCallback(({ start }: Column) => setUnfolded((before) => [...before, start]), []);
  const [row, column] = [clamp(cursor?.[0] ?? 1, tests.length + 1), clamp(cursor?.[1] ?? Infinity, columns.length)];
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

  const split = splitterOf(tests.map(({ name }) => name));
  const [sharedStart] = split(tests[0]?.name ?? "");
  const [hiddenRows, hiddenRuns] = [grid.tests.length - tests.length, columns[0]!.start];
  return (
    <>
      <div
        ref={frame}
        className="grid"
        role="grid"
        aria-label="Tests by run"
        aria-activedescendant="active-cell"
        tabIndex={0}
        onKeyDown={onKeyDown}
        style={{ "--columns": columns.length } as CSSProperties}
      >
        <RunsRow columns={columns} activeColumn={row === 0 ? column : -1} onUnfold={onUnfold} />
        {tests.map(({ id, name, kind, cells }, index) => (
          <TestRow key={id} {...{ id, cells, columns, onUnfold }} activeColumn={row === index + 1 ? column : -1}>
            <PlainLink href={testPath(id, scope)} tabIndex={-1} title={name}>
              {sharedStart && "… "}
              {name.slice(sharedStart.length) || "(no name)"}
            </PlainLink>{" "}
            <Standing kind={kind && kind !== "rare" ? kinds[kind] : null} cells={cells} runs={grid.runs} />
          </TestRow>
        ))}
      </div>
      <div className="grid-key small muted">
        {hiddenRows > 0 && (
          <button onClick={() => setRowCount(rowCount + ROWS.more)}>
            Show more of {plural(grid.tests.length, "test")}
          </button>
        )}
        {hiddenRuns > 0 && (
          <button onClick={() => setColumnCount(columnCount + COLUMNS)}>
            Show older runs ({formatCount(hiddenRuns)})
          </button>
        )}
        {(["passed", "failed", "flaky"] as const).map((name) => (
          <span key={name}>
            <RunCell name={name} /> {name}
          </span>
        ))}
        {tests.length > 0 && <span>Blank: no result</span>}
        {columns.some(({ path }) => !path) && <span>A number counts a folded stretch. Click it to unfold.</span>}
      </div>
    </>
  );
}

type StandingProps = { kind: Props["kinds"]["broken"] | null; cells: string; runs: FoldedGrid["runs"] };

/** The last failure's date tells where to look for it, since a phone shows only the newest runs. */
function Standing({ kind, cells: encoded, runs }: StandingProps) {
  const cells = decodeCells(encoded);
  const last = runs[cells.findLastIndex((cell) => cell === CELL.failed || cell === CELL.flaky)];
  const { failed, flaky } = countCells(cells);
  const counts = [
    failed > flaky && `failed ${formatCount(failed - flaky)}×`,
    flaky > 0 && `flaky ${formatCount(flaky)}×`,
  ];
  return (
    <span className="grid-standing muted">
      {kind && (
        <span className={kind.mark === "failed" ? "failed" : undefined} title={kind.meaning}>
          {kind.word},{" "}
        </span>
      )}
      {counts.filter(Boolean).join(", ")}
      {last && `, last on ${formatDay(last[0])}`}
    </span>
  );
}
