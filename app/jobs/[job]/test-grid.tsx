import { useVirtualizer, type VirtualItem } from "@tanstack/react-virtual";
import { useRouter } from "next/navigation";
import { memo, useLayoutEffect, useMemo, useRef, useState, type CSSProperties, type KeyboardEvent } from "react";
import { Mark } from "@/app/components/marks";
import type { Grid } from "@/lib/contracts/tests";
import { formatLocalTime } from "@/app/components/time";
import { formatDay } from "@/lib/domain/format";
import { runPath, testPath } from "@/lib/domain/links";
import { OUTCOME_WORDS } from "@/lib/domain/run-words";
import { splitterOf } from "@/lib/domain/shared-words";
import { decodeCells } from "@/lib/domain/test-history";

const [ROW, COLUMN, HEAD, VISIBLE_ROWS] = [36, 16, 44, 13];
const DATE_EVERY = 5;
const STATUSES = [null, "passed", "failed", "flaky"] as const;
const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-VISIBLE_ROWS, 0],
  PageDown: [VISIBLE_ROWS, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

type Run = Grid["runs"][number];
type Test = Grid["tests"][number];

const describeRun = ({ at, buildId, commit, pull }: Run) =>
  [formatLocalTime(at), `build ${buildId}`, commit?.slice(0, 8), pull && `#${pull}`].filter(Boolean).join(", ");
const cellPath = (job: string, run: Run, test: Test) => `${runPath(job, run.buildId)}?test=${test.id}#test-${test.id}`;
const cellBox = (column: number) => ({ left: `calc(var(--name-width) + ${column * COLUMN}px)`, width: COLUMN });
const clamp = (value: number, length: number) => Math.max(0, Math.min(value, length - 1));

/** Tests by runs, oldest run on the left. Only the cells in view exist. It is one tab stop, with arrows inside. */
export function TestGrid({ job, grid: { runs, tests } }: { job: string; grid: Grid }) {
  "use no memo";
  const router = useRouter();
  const frame = useRef<HTMLDivElement>(null);
  const [[row, column], setActive] = useState([0, Infinity]);
  const active = { row: clamp(row, tests.length), column: clamp(column, runs.length) };
  const [nameWidth, setNameWidth] = useState(0);
  const split = useMemo(() => splitterOf(tests.map(({ name }) => name)), [tests]);
  function shortName(name: string) {
    const [start, own, end] = split(name);
    return `${start && "… "}${own}${end && " …"}`;
  }
  const getScrollElement = () => frame.current;
  // eslint-disable-next-line react-hooks/incompatible-library -- the component opts out of memoisation above.
  const rows = useVirtualizer({
    getScrollElement,
    count: tests.length,
    estimateSize: () => ROW,
    paddingStart: HEAD,
    scrollPaddingStart: HEAD,
    overscan: 4,
  });
  const columns = useVirtualizer({
    getScrollElement,
    horizontal: true,
    count: runs.length,
    estimateSize: () => COLUMN,
    paddingStart: nameWidth,
    scrollPaddingStart: nameWidth,
    overscan: 4,
  });
  useLayoutEffect(() => {
    setNameWidth(frame.current!.querySelector(".grid-name")!.clientWidth);
    frame.current!.scrollLeft = frame.current!.scrollWidth;
  }, [runs.length]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter") return router.push(cellPath(job, runs[active.column]!, tests[active.row]!));
    const move = MOVES[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = [clamp(active.row + move[0], tests.length), clamp(active.column + move[1], runs.length)] as const;
    setActive([...next]);
    rows.scrollToIndex(next[0]);
    columns.scrollToIndex(next[1]);
  }

  const inView = columns.getVirtualItems();
  const [first, last] = [inView[0]?.index ?? 0, inView.at(-1)?.index ?? -1];
  const isActiveInView =
    active.column >= first && active.column <= last && rows.getVirtualItems().some(({ index }) => index === active.row);
  return (
    <>
      <div
        ref={frame}
        className="grid"
        role="grid"
        aria-label="Tests by run"
        aria-rowcount={tests.length + 1}
        aria-colcount={runs.length + 1}
        aria-activedescendant={isActiveInView ? "active-cell" : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        style={
          { maxHeight: HEAD + VISIBLE_ROWS * ROW + 20, "--cells-width": `${runs.length * COLUMN}px` } as CSSProperties
        }
      >
        <div
          style={{
            position: "relative",
            height: rows.getTotalSize(),
            width: `calc(var(--name-width) + var(--cells-width))`,
          }}
        >
          <HeadRow job={job} runs={runs} columns={inView} />
          {rows.getVirtualItems().map(({ index, start }) => (
            <TestRow
              key={tests[index]!.id}
              job={job}
              runs={runs}
              test={tests[index]!}
              name={shortName(tests[index]!.name)}
              index={index}
              top={start}
              first={first}
              last={last}
              activeColumn={index === active.row ? active.column : -1}
            />
          ))}
        </div>
      </div>
      <p className="small muted">
        Runs from {formatDay(runs[0]!.at)} on the left to {formatDay(runs.at(-1)!.at)} on the right.{" "}
        <Mark name="passed" /> passed, <Mark name="failed" /> failed, <Mark name="flaky" /> flaky, blank if it did not
        run. Arrow keys move, and Enter opens.
      </p>
    </>
  );
}

function HeadRow({ job, runs, columns }: { job: string; runs: Run[]; columns: VirtualItem[] }) {
  return (
    <div role="row" aria-rowindex={1} className="grid-head" style={{ height: HEAD }}>
      <div role="columnheader" className="grid-name muted">
        The run, then each test
      </div>
      {columns.map(({ index }) => {
        const run = runs[index]!;
        const label = `${OUTCOME_WORDS[run.outcome]}: ${describeRun(run)}`;
        return (
          <div key={index} role="columnheader" aria-colindex={index + 2} className="grid-cell" style={cellBox(index)}>
            {(runs.length - index) % DATE_EVERY === 3 && <span className="grid-day">{formatDay(run.at)}</span>}
            <a href={runPath(job, run.buildId)} tabIndex={-1} title={label} aria-label={label}>
              <Mark name={run.outcome} />
            </a>
          </div>
        );
      })}
    </div>
  );
}

interface RowProps {
  job: string;
  runs: Run[];
  test: Test;
  /** The test's name, less what every row's has. */
  name: string;
  index: number;
  top: number;
  first: number;
  last: number;
  activeColumn: number;
}

const TestRow = memo(function TestRow({ job, runs, test, name, index, top, first, last, activeColumn }: RowProps) {
  const cells = useMemo(() => decodeCells(test.cells), [test.cells]);
  return (
    <div role="row" aria-rowindex={index + 2} style={{ top, height: ROW }}>
      <div role="rowheader" className="grid-name">
        <a href={testPath(test.id, { job })} tabIndex={-1} title={test.name}>
          {name || "(no name)"}
        </a>
      </div>
      {runs.slice(first, last + 1).map((run, offset) => {
        const column = first + offset;
        const status = STATUSES[cells[column]!];
        const label = `${status ?? "not run"}: ${describeRun(run)}`;
        const isActive = column === activeColumn;
        return (
          <div
            key={column}
            role="gridcell"
            id={isActive ? "active-cell" : undefined}
            aria-colindex={column + 2}
            aria-label={label}
            className={isActive ? "grid-cell is-active" : "grid-cell"}
            style={cellBox(column)}
          >
            {status && (
              <a href={cellPath(job, run, test)} tabIndex={-1} title={label} data-status={status}>
                <Mark name={status} />
              </a>
            )}
          </div>
        );
      })}
    </div>
  );
});
