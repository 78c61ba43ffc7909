import { shorten } from "@/lib/base/text";
import type { Chart, ChartQuery } from "@/lib/contracts/pasting";
import { xmlText } from "../xml";
import { widthOf } from "./labels";
import { paint, paletteAsCss } from "./palette";
import { layOutRates } from "./rate-layout";
import { drawCell } from "./run-cells";
import { keyOf } from "./run-lanes";
import { box, figuresOf, FONT_SIZE, GUTTER, round, type Figure, type Label } from "./scene";

const [WIDTH, MARGIN, HEAD_HEIGHT, KEY_ROW] = [800, 16, 60, 24];
const PLOT_WIDTH = WIDTH - 2 * MARGIN - GUTTER;

function tag(name: string, attributes: Figure["attributes"], inner = ""): string {
  const pairs = Object.entries(attributes).map(([key, value]) => {
    const spelt = key === "viewBox" ? key : key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    return value === undefined ? "" : ` ${spelt}="${xmlText(String(value))}"`;
  });
  return `<${name}${pairs.join("")}>${inner}</${name}>`;
}

const draw = (figure: Figure) => tag(figure.tag, figure.attributes);

function write({ text, x, y, dx, anchor, colour = "fg-muted", isBold }: Label, fontSize?: number): string {
  const style = { textAnchor: anchor, fill: paint(colour), fontWeight: isBold ? 600 : undefined, fontSize };
  return tag("text", { x: round(x), y: round(y), dx, ...style }, xmlText(text));
}

/** The plot with its key under it. */
function plotOf(chart: Chart): { parts: string[]; height: number } {
  const { figures, spots, labels, height } = layOutRates(chart, PLOT_WIDTH);
  let [x, y] = [0, height + 4];
  const key = keyOf(chart).flatMap(({ kind, words }) => {
    const size = 28 + widthOf(words);
    if (x + size > PLOT_WIDTH) [x, y] = [0, y + KEY_ROW];
    const left = x;
    x += size;
    const cell = drawCell({ x: left + 5, kind, isLeftOut: false }, y, 10);
    return [...cell.map(draw), write({ text: words, x: left + 16, y: y + 13 })];
  });
  const drawn = [...figures, ...figuresOf(spots)].map(draw);
  return { parts: [...drawn, ...labels.map((label) => write(label)), ...key], height: y + KEY_ROW };
}

/** The before/after chart with no script, font or link, which is all that GitHub's image proxy lets through. It has a
 * background of its own, since GitHub's theme may not be the reader's. */
export function chartAsSvg(chart: Chart, { theme }: Pick<ChartQuery, "theme">): string {
  const title = `${chart.synthetic ? "Synthetic data: " : ""}${chart.job}${chart.branch ? ` on ${chart.branch}` : ""}`;
  const plot = chart.runs.length > 0 ? plotOf(chart) : { parts: [], height: 0 };
  const height = HEAD_HEIGHT + plot.height + 8;
  const headline = shorten(chart.summary.replace(/\. .*/, "."), 98);
  const root = {
    xmlns: "http://www.w3.org/2000/svg",
    viewBox: `0 0 ${WIDTH} ${height}`,
    width: WIDTH,
    height,
    role: "img",
    fontFamily: "system-ui, Segoe UI, Helvetica, Arial, sans-serif",
    fontSize: FONT_SIZE,
  };
  const parts = [
    tag("title", {}, xmlText(`${title}. ${chart.summary}`)),
    tag("style", {}, `${paletteAsCss(theme)}text{paint-order:stroke;stroke:var(--bg);stroke-width:2px}`),
    draw(box(0, 0, WIDTH, height, "bg", { rx: 8 })),
    write({ text: headline, x: MARGIN, y: 28, colour: "fg", isBold: true }, 15),
    write({ text: shorten(title, 110), x: MARGIN, y: 47 }),
    tag("g", { transform: `translate(${MARGIN + GUTTER} ${HEAD_HEIGHT})` }, plot.parts.join("\n")),
  ];
  return tag("svg", root, parts.join("\n"));
}
