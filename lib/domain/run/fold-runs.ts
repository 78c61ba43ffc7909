import type { Outcome } from "./run";

/** The runs from `start` up to, and not including, `end`. */
export interface GridColumn {
  start: number;
  end: number;
}

/** About what a laptop's screen holds. */
const COLUMNS_IN_VIEW = 32;
const NEWEST_UNFOLDED = 5;
/** The least length of a stretch that is folded, tried in turn until the columns fit. A failure is worth its column
 * for longer than a pass is. */
const FOLDS = [
  { quiet: 20, failed: 40 },
  { quiet: 8, failed: 20 },
  { quiet: 4, failed: 10 },
  { quiet: 2, failed: 6 },
];

/** A column for each run while they fit, and beyond that one for each long stretch of runs that failed, or that did
 * not, so that old failures stay in view. `runs` are oldest first. A run with a flaky test is never folded. */
export function foldRuns(runs: readonly { outcome: Outcome; isFlaky: boolean }[]): GridColumn[] {
  const stretches: (GridColumn & { kind: "quiet" | "failed" | null })[] = [];
  runs.forEach(({ outcome, isFlaky }, place) => {
    const isKept = place >= runs.length - NEWEST_UNFOLDED || (isFlaky && outcome !== "failed");
    const kind = isKept ? null : outcome === "failed" ? "failed" : "quiet";
    const last = stretches.at(-1);
    if (kind && last?.kind === kind) last.end++;
    else stretches.push({ start: place, end: place + 1, kind });
  });
  let columns = unfold({ start: 0, end: runs.length });
  for (const least of FOLDS) {
    if (columns.length <= COLUMNS_IN_VIEW) break;
    columns = stretches.flatMap(({ kind, ...span }) =>
      kind && span.end - span.start >= least[kind] ? span : unfold(span),
    );
  }
  return columns;
}

export const unfold = ({ start, end }: GridColumn): GridColumn[] =>
  Array.from({ length: end - start }, (_, offset) => ({ start: start + offset, end: start + offset + 1 }));
