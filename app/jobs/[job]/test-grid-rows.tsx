import { memo, useMemo } from "react";
import { Mark } from "@/app/components/marks";
import { formatLocalTime } from "@/app/components/time";
import type { Grid } from "@/lib/contracts/tests";
import { formatDay } from "@/lib/base/format";
import { runPath, testPath } from "@/lib/contracts/links";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";
import { decodeCells } from "@/lib/domain/failure/test-history";
import { PlainLink } from "@/app/components/link";

export const [ROW, COLUMN, HEAD] = [36, 16, 44];
const DATE_EVERY = 5;
const STATUSES = [null, "passed", "failed", "flaky"] as const;

type Test = Grid["tests"][number];
type Column = ReturnType<typeof describeRun>;

/** Worked out once for a column, since every cell in it says the same. */
export function describeRun(job: string, run: Grid["runs"][number]) {
  const { at, buildId, commit, pull } = run;
  const facts = [formatLocalTime(at), `build ${buildId}`, commit?.slice(0, 8), pull && `#${pull}`];
  return { ...run, path: runPath(job, buildId), label: facts.filter(Boolean).join(", ") };
}

export const cellPath = ({ path }: Column, { id }: Test): string => `${path}?test=${id}#test-${id}`;
const cellBox = (column: number) => ({ left: `calc(var(--name-width) + ${column * COLUMN}px)`, width: COLUMN });

/** `first` and `last` are the columns in view. */
interface InView {
  runs: Column[];
  first: number;
  last: number;
}

export const HeadRow = memo(function HeadRow({ runs, first, last }: InView) {
  return (
    <div role="row" aria-rowindex={1} className="grid-head" style={{ height: HEAD }}>
      <div role="columnheader" className="grid-name muted">
        The run, then each test
      </div>
      {runs.slice(first, last + 1).map((run, offset) => {
        const [index, label] = [first + offset, `${OUTCOME_WORDS[run.outcome]}: ${run.label}`];
        return (
          <div key={index} role="columnheader" aria-colindex={index + 2} className="grid-cell" style={cellBox(index)}>
            {(runs.length - index) % DATE_EVERY === 3 && <span className="grid-day">{formatDay(run.at)}</span>}
            <PlainLink href={run.path} tabIndex={-1} title={label} aria-label={label}>
              <Mark name={run.outcome} />
            </PlainLink>
          </div>
        );
      })}
    </div>
  );
});

interface RowProps extends InView {
  job: string;
  test: Test;
  /** The test's name, less what every row's has. */
  name: string;
  /** If not 0, where the name's second line starts, so that what sets it apart is not clipped. */
  parting: number;
  index: number;
  top: number;
  activeColumn: number;
}

export const TestRow = memo(function TestRow({
  job,
  runs,
  test,
  name,
  parting,
  index,
  top,
  first,
  last,
  activeColumn,
}: RowProps) {
  const cells = useMemo(() => decodeCells(test.cells), [test.cells]);
  return (
    <div role="row" aria-rowindex={index + 2} style={{ top, height: ROW }}>
      <div role="rowheader" className="grid-name">
        <PlainLink href={testPath(test.id, { job })} tabIndex={-1} title={test.name}>
          {parting > 0 ? (
            <>
              <span>{name.slice(0, parting)}</span>
              <span>{name.slice(parting)}</span>
            </>
          ) : (
            name || "(no name)"
          )}
        </PlainLink>
      </div>
      {runs.slice(first, last + 1).map((run, offset) => {
        const column = first + offset;
        return (
          <Cell
            key={column}
            run={run}
            test={test}
            column={column}
            cell={cells[column]!}
            isActive={column === activeColumn}
          />
        );
      })}
    </div>
  );
});

interface CellProps {
  run: Column;
  test: Test;
  column: number;
  cell: number;
  isActive: boolean;
}

const Cell = memo(function Cell({ run, test, column, cell, isActive }: CellProps) {
  const status = STATUSES[cell];
  const label = `${status ?? "not run"}: ${run.label}`;
  return (
    <div
      role="gridcell"
      id={isActive ? "active-cell" : undefined}
      aria-colindex={column + 2}
      aria-label={label}
      className={isActive ? "grid-cell is-active" : "grid-cell"}
      style={cellBox(column)}
    >
      {status && (
        // Nearly every cell is a pass, and a dot in CSS is far cheaper to draw than an image.
        <PlainLink href={cellPath(run, test)} tabIndex={-1} title={label} data-status={status}>
          {status !== "passed" && <Mark name={status} />}
        </PlainLink>
      )}
    </div>
  );
});
