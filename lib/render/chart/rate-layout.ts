import { formatPercent, formatShare, plural } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import type { Timeline } from "@/lib/contracts/timeline";
import { median } from "@/lib/stats/durations";
import { placeLabels, widthOf } from "./labels";
import { choicesAbove, drawMoments, headroomFor } from "./moments";
import { drawLanes } from "./run-lanes";
import { across, AXIS_HEIGHT, box, gridOf, isNarrow, stroke } from "./scene";
import type { Label, Scale, Scene, Span } from "./scene";
import { spanOf, timeScale } from "./time-scale";

/** A silence is drawn as a gap if it is longer than all of these: a week, so many usual ones, and a share of the chart. */
const GAP = { least: 7 * DAY, timesUsual: 8, share: 0.08 };
const LEAST_BAND = 14;

function gapsOf({ runs, gap }: Timeline, [start, end]: Span) {
  const silences = runs.slice(1).map(([to], index) => ({ from: runs[index]![0], to }));
  const usual = median(silences.map(({ from, to }) => to - from)) ?? 0;
  const least = Math.max(GAP.least, GAP.timesUsual * usual, GAP.share * (end - start));
  const others = silences.filter(({ from, to }) => to - from > least && !(gap && from < gap.to && to > gap.from));
  return gap ? [gap, ...others] : others;
}

function drawLevel({ name, side, recorded }: Timeline["levels"][number], xOf: Scale, yOf: Scale, width: number) {
  const [from, to] = [xOf(Date.parse(side.from!)), xOf(Date.parse(side.to!))];
  const margin = Math.max(4, (LEAST_BAND - (to - from)) / 2);
  const [left, right] = [Math.max(0, from - margin), Math.min(width, to + margin)];
  const [line, low, high] = [side.rate!, ...side.interval!].map(yOf) as [number, number, number];
  const colour = name === "After" || name === "Now" ? "accent" : "fg";
  const rate = `${formatPercent(side.rate!)} passed`;
  const when = name === "Overall" ? "" : ` ${name.toLowerCase()}`;
  const whole = `${rate}${when} (${formatShare(side)}${recorded ? ", recorded" : ""})`;
  const short = recorded ? `${formatPercent(side.rate!)} (recorded)` : rate;
  const heights = [line - 7, low - line < 30 ? low + 14 : line + 16, high - 5, low + 14, low + 29].filter(
    (y) => y > yOf(1) + 10 && y < yOf(0),
  );
  const texts = widthOf(whole) < right - left ? [whole, short] : [short];
  // With no room to its right, a label stands to the left of its band.
  const placeOf = (text: string) =>
    left + widthOf(text) < width ? { x: left + 5 } : { x: left - 5, anchor: "end" as const };
  return {
    figures: [
      box(left, high, right - left, low - high, colour, { opacity: colour === "fg" ? 0.08 : 0.14, "data-level": name }),
      stroke(across(left, right, line), colour === "fg" ? "fg-muted" : colour, { strokeWidth: 2.5 }),
    ],
    choices: texts.flatMap((text) => heights.map((y): Label => ({ text, ...placeOf(text), y, colour, isBold: true }))),
  };
}

/** The before/after chart: each level with its interval, every run, and what happened when. It needs at least one run. */
export function layOutRates(timeline: Timeline, width: number, zoom?: Span): Scene {
  const span =
    zoom ??
    spanOf([
      ...timeline.runs.map(([at]) => at),
      ...timeline.moments.map(({ at }) => at),
      ...timeline.levels.map(({ side }) => Date.parse(side.from!)),
    ]);
  const shows = (from: number, to = from) => to >= span[0] && from <= span[1];
  const { xOf, ticksAt } = timeScale(span, width);
  const top = headroomFor(timeline.moments.length + (timeline.outages?.length ?? 0));
  const bottom = top + (isNarrow(width) ? 120 : 170);
  const yOf = (rate: number) => bottom - (bottom - top) * rate;
  const runs = timeline.runs.filter(([at]) => shows(at));
  const lanes = drawLanes(timeline, runs, xOf, bottom + 10, width);

  const grid = gridOf([0, 0.5, 1], yOf, formatPercent, width);
  const gaps = gapsOf(timeline, span).filter(({ from, to }) => shows(from, to) && xOf(to) - xOf(from) > LEAST_BAND);
  const outages = (timeline.outages ?? []).filter(({ from, to }) => shows(from, to));
  const levels = timeline.levels
    .filter(({ side }) => shows(Date.parse(side.from!), Date.parse(side.to!)))
    .map((level) => drawLevel(level, xOf, yOf, width));
  const inView = timeline.moments.filter(({ at }) => shows(at));
  const moments = drawMoments(inView, xOf, top, lanes.bottom, width);

  const figures = [
    grid.figure,
    ...gaps.map(({ from, to }) =>
      box(xOf(from) + 6, top, xOf(to) - xOf(from) - 12, bottom - top, "bg-inset", { "data-gap": "" }),
    ),
    ...outages.map(({ from, to }) =>
      box(xOf(from) - 2, top, xOf(to) - xOf(from) + 4, lanes.bottom - top, "bg-notice", { "data-outage": "" }),
    ),
    ...levels.flatMap(({ figures }) => figures),
    ...timeline.claims.map(({ rate }) =>
      stroke(across(0, width, yOf(rate)), "status-flaky", { strokeDasharray: "6 5" }),
    ),
    ...moments.figures,
  ];
  const wanted: Label[][] = [
    ...levels.map(({ choices }) => choices),
    ...moments.choices,
    ...outages.map(({ from, to, label }) =>
      choicesAbove({ text: label, x: (xOf(from) + xOf(to)) / 2, colour: "status-flaky" }, top, width),
    ),
    ...timeline.claims.map(({ rate, note }) =>
      [`Claimed: ${note ?? formatPercent(rate)}`, `Claimed: ${formatPercent(rate)}`].flatMap((text) =>
        [0, width].map((x): Label => ({ text, x, y: yOf(rate) + (rate > 0.85 ? 14 : -5), colour: "status-flaky" })),
      ),
    ),
    ...gaps.map(({ from, to }) =>
      [`No runs stored for ${plural(Math.round((to - from) / DAY), "day")}`, "No runs stored", "No runs"]
        .filter((text) => widthOf(text) < xOf(to) - xOf(from))
        .flatMap((text) =>
          [0.47, 0.2].map((rate): Label => ({ text, x: (xOf(from) + xOf(to)) / 2, y: yOf(rate), anchor: "middle" })),
        ),
    ),
    ...ticksAt(lanes.bottom + 15),
  ];
  const labels = [...grid.labels, ...lanes.labels, ...placeLabels(wanted, width)];
  return { width, height: lanes.bottom + AXIS_HEIGHT, figures, labels, spots: lanes.spots };
}
