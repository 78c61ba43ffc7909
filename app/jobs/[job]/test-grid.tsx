import { useVirtualizer } from "@tanstack/react-virtual";
import { useLayoutEffect, useMemo, useRef, useState, type CSSProperties, type KeyboardEvent } from "react";
import { Mark } from "@/app/components/marks";
import { useOpen } from "@/app/shell/navigation";
import type { Grid } from "@/lib/contracts/tests";
import { formatDay } from "@/lib/base/format";
import { partingOf, splitterOf } from "@/lib/render/words/shared-words";
import { cellPath, COLUMN, describeRun, HEAD, HeadRow, ROW, TestRow } from "./test-grid-rows";

const VISIBLE_ROWS = 13;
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

const clamp = (value: number, length: number) => Math.max(0, Math.min(value, length - 1));

function shortNamesOf(tests: Grid["tests"]): string[] {
  const names = tests.map(({ name }) => name);
  return names.map(splitterOf(names)).map(([start, own, end]) => `${start && "… "}${own}${end && " …"}`);
}

/** Tests by runs, oldest run on the left. Only the cells in view exist. It is one tab stop, with arrows inside. */
export function TestGrid({ job, grid }: { job: string; grid: Grid }) {
  "use no memo";
  const { tests } = grid;
  const runs = useMemo(() => grid.runs.map((run) => describeRun(job, run)), [job, grid.runs]);
  const open = useOpen();
  const frame = useRef<HTMLDivElement>(null);
  const [[row, column], setActive] = useState([0, Infinity]);
  const active = { row: clamp(row, tests.length), column: clamp(column, runs.length) };
  const [nameWidth, setNameWidth] = useState(0);
  const names = useMemo(() => shortNamesOf(tests), [tests]);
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
    if (event.key === "Enter") return open(cellPath(runs[active.column]!, tests[active.row]!));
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
          <HeadRow runs={runs} first={first} last={last} />
          {rows.getVirtualItems().map(({ index, start }) => (
            <TestRow
              key={tests[index]!.id}
              job={job}
              runs={runs}
              test={tests[index]!}
              name={names[index]!}
              parting={partingOf(names[index]!, [names[index - 1] ?? "", names[index + 1] ?? ""])}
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
