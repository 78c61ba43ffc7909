import { memo, useMemo, type ReactNode } from "react";
import { PlainLink } from "@/app/components/link";
import { RunCell } from "@/app/components/marks";
import { formatCount, formatDate, formatDay, formatTime, plural } from "@/lib/base/format";
import { runPath } from "@/lib/contracts/links";
import { countCells, decodeCells } from "@/lib/domain/failure/test-history";
import type { GridColumn } from "@/lib/domain/run/fold-runs";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";
import type { FoldedGrid } from "@/lib/reports/job/grid";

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

function Cell({ isActive, label, children }: { isActive: boolean; label: string; children: ReactNode }) {
  return (
    <div role="gridcell" id={isActive ? "active-cell" : undefined} aria-label={label} title={label}>
      {children}
    </div>
  );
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

export const RunsRow = memo(function RunsRow({ columns, activeColumn, onUnfold }: RowProps) {
  return (
    <div role="row" className="grid-runs">
      <div role="rowheader">The whole run</div>
      {columns.map((column, index) => {
        const { start, day, outcome, path, results } = column;
        const label = path ? `${OUTCOME_WORDS[outcome]}: ${column.label}` : foldLabel(column, results);
        const date = (
          <span className="grid-day">
            {(day !== columns[index - 1]?.day || index === columns.length - 1) && day.replace(" ", "\n")}
          </span>
        );
        return (
          <Cell key={start} isActive={index === activeColumn} label={label}>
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
      })}
    </div>
  );
});

type TestProps = RowProps & { id: string; cells: string; children: ReactNode };

export function TestRow({ id, cells: encoded, columns, activeColumn, onUnfold, children }: TestProps) {
  const cells = useMemo(() => decodeCells(encoded), [encoded]);
  return (
    <div role="row">
      <div role="rowheader">{children}</div>
      {columns.map((column, index) => {
        const { start, end, path } = column;
        const [status, results] = [STATUSES[cells[start]!], countCells(cells.subarray(start, end))];
        const hasRun = results.passed + results.failed > 0;
        const label = path || !hasRun ? `${status ?? "no result"}: ${column.label}` : foldLabel(column, results);
        return (
          <Cell key={start} isActive={index === activeColumn} label={label}>
            {path && status ? (
              <PlainLink href={`${path}?test=${id}#test-${id}`} tabIndex={-1} aria-label={label} data-status={status}>
                <RunCell name={status} />
              </PlainLink>
            ) : (
              hasRun && <Fold column={column} results={results} onUnfold={onUnfold} />
            )}
          </Cell>
        );
      })}
    </div>
  );
}
