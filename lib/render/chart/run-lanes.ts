import { distinct, groupBy } from "@/lib/base/collections";
import { runPath } from "@/lib/contracts/links";
import type { RunMark, Timeline } from "@/lib/contracts/timeline";
import { OUTCOME_WORDS } from "../words/run-words";
import { CELL_HEIGHT, drawCells, type CellKind } from "./run-cells";
import type { Label, Scale, Spot } from "./scene";

const LANE = CELL_HEIGHT + 4;

function kindReaderOf({ withError }: Timeline): (run: RunMark) => CellKind {
  const hit = withError && new Set(withError);
  return ([, buildId, outcome]) => {
    if (hit && outcome === "failed") return hit.has(buildId) ? "failed" : "other";
    return outcome === "passed" && hit?.has(buildId) ? "flaky" : outcome;
  };
}

function wordsOf(kind: CellKind, { withError }: Timeline): string {
  if (kind === "other") return "Another failure";
  if (kind === "flaky") return "Passed, with this error";
  return kind === "failed" && withError ? "This error" : OUTCOME_WORDS[kind];
}

/** The kinds of cell that a chart has, with their names. */
export function keyOf(timeline: Timeline): { kind: CellKind; words: string }[] {
  const first = ["passed", "other", "failed"];
  return distinct(timeline.runs.map(kindReaderOf(timeline)))
    .sort((a, b) => first.indexOf(b) - first.indexOf(a))
    .map((kind) => ({ kind, words: wordsOf(kind, timeline) }));
}

/** A lane is cut at each change, so that making room never moves a run to the wrong side of one. */
function drawLane(timeline: Timeline, runs: RunMark[], xOf: Scale, top: number, width: number) {
  const kindOf = kindReaderOf(timeline);
  const cuts = timeline.moments.flatMap(({ kind, at }) => (kind === "change" ? at : [])).sort((a, b) => a - b);
  const edges = [0, ...cuts.map(xOf), width];
  return [...groupBy(runs, ([at]) => cuts.filter((cut) => cut <= at).length)].flatMap(([part, within]) => {
    const cells = within.map((run) => ({ run, x: xOf(run[0]), kind: kindOf(run), isLeftOut: run[3] }));
    const drawn = drawCells(cells, [edges[part]! + 1, edges[part + 1]! - 1], top);
    return drawn.map(({ cell: { run, x, kind, isLeftOut }, pitch, figures, isCrowded }): Spot => ({
      figures,
      isCrowded,
      x,
      y: top + CELL_HEIGHT / 2,
      size: [pitch, LANE],
      at: run[0],
      words: wordsOf(kind, timeline) + (isLeftOut ? ", not counted" : ""),
      href: runPath(timeline.job, run[1]),
    }));
  });
}

/** The runs in one lane or, where the sides overlap in time, in a lane for each side. */
export function drawLanes(timeline: Timeline, runs: RunMark[], xOf: Scale, top: number, width: number) {
  const after = new Set(timeline.withChange);
  const names = after.size > 0 ? ["Before", "After"] : [];
  const sides =
    after.size > 0 ? [runs.filter(([, id]) => !after.has(id)), runs.filter(([, id]) => after.has(id))] : [runs];
  const lanes = sides.map((within, row) => drawLane(timeline, within, xOf, top + row * LANE, width));
  return {
    spots: lanes.flat().sort((a, b) => a.x - b.x),
    labels: names.map((text, row): Label => ({ text, x: 0, dx: -3, y: top + row * LANE + 13, anchor: "end" })),
    bottom: top + lanes.length * LANE - 2,
  };
}
