import { formatDate, formatPart, formatPercent } from "@/lib/base/format";
import type { Spread } from "@/lib/contracts/spread";
import type { Moment } from "@/lib/contracts/timeline";
import { placeLabels } from "./labels";
import { drawMoments, headroomFor } from "./moments";
import { AXIS_HEIGHT, box, gridOf, type Scene, type Spot } from "./scene";
import { spanOf, timeScale } from "./time-scale";

export interface Periods {
  timeline: Spread["timeline"];
  /** What happened meanwhile, such as a fix's merge. */
  moments?: Moment[];
}

const PLOT_HEIGHT = 130;
const LEAST_BAR = 2;
/** Any more room between two bars would read as a time when nothing ran. */
const MOST_SPACE = 2;

/** The share of runs that were hit in each period. A period with runs has a pale bar behind it, so none is not zero. */
export function layOutSpread({ timeline, moments = [] }: Periods, width: number): Scene {
  const span = spanOf([Date.parse(timeline[0]!.from), Date.parse(timeline.at(-1)!.to)]);
  const { xOf, ticksAt } = timeScale(span, width);
  const inView = moments.filter(({ at }) => at >= span[0] && at <= span[1]);
  const top = headroomFor(inView.length);
  const bottom = top + PLOT_HEIGHT;
  const grid = gridOf([0, 0.5, 1], (share) => bottom - PLOT_HEIGHT * share, formatPercent, width);
  const lines = drawMoments(inView, xOf, top, bottom, width);
  const bars = timeline
    .filter(({ runs }) => runs > 0)
    .map(({ from, to, hit, runs }) => {
      const [left, right] = [xOf(Date.parse(from)), xOf(Date.parse(to))];
      const [x, size] = [(left + right) / 2, Math.max(1, (right - left) * 0.9, right - left - MOST_SPACE)];
      const height = Math.max(hit > 0 ? LEAST_BAR : 0, (PLOT_HEIGHT * hit) / runs);
      const spot: Spot = {
        x,
        y: top + PLOT_HEIGHT / 2,
        size: [right - left, PLOT_HEIGHT],
        figures: hit > 0 ? [box(x - size / 2, bottom - height, size, height, "status-failed", { rx: 2 })] : [],
        words: `From ${formatDate(from)}: ${formatPart(hit, runs, "run")}`,
      };
      return { behind: box(x - size / 2, top, size, PLOT_HEIGHT, "bg-inset", { rx: 2 }), spot };
    });
  return {
    width,
    height: bottom + AXIS_HEIGHT,
    figures: [...bars.map(({ behind }) => behind), grid.figure, ...lines.figures],
    labels: [...grid.labels, ...placeLabels([...lines.choices, ...ticksAt(bottom + 18)], width)],
    spots: bars.map(({ spot }) => spot),
  };
}
