import { LABEL_ROW, LETTER_WIDTH, placeLabels } from "./labels";
import { LEVEL_TONES, MARKS } from "./marks";
import { rollingPath, rollingRate } from "./rolling-rate";
import { timeScale } from "./time-scale";
import type { Chart, ChartQuery } from "@/lib/contracts/pasting";
import type { Timeline } from "@/lib/contracts/timeline";
import { distinct } from "@/lib/base/collections";
import { formatPercent, formatShare } from "@/lib/base/format";
import { OUTCOME_WORDS } from "../words/run-words";
import { oneLine, shorten } from "@/lib/base/text";

const [WIDTH, HEIGHT, MARGIN] = [800, 390, 16];
const PLOT = { left: 58, right: WIDTH - MARGIN, top: 110, bottom: 290 };
const LANE = 12;
const MOST_SHAPES = 220;
/** The dashboard's colours. The image has a background of its own, since GitHub's theme may not be the reader's. */
const THEMES = {
  light: {
    bg: "#fdfdfc",
    fg: "#1b1e23",
    muted: "#5a616b",
    rule: "#dfe0dc",
    accent: "#1c55c7",
    passed: "#24785a",
    failed: "#c62f22",
    flaky: "#8a5a00",
    neutral: "#646b75",
  },
  dark: {
    bg: "#14171b",
    fg: "#e5e8ec",
    muted: "#9ea6b1",
    rule: "#2e333b",
    accent: "#84b0ff",
    passed: "#55bb93",
    failed: "#ff7e70",
    flaky: "#e3b24e",
    neutral: "#9ea6b1",
  },
};

type Attributes = Record<string, string | number | undefined>;

const escape = (text: string) =>
  oneLine(text)
    .replace(/[\ufffe\uffff]/g, "")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function tag(name: string, attributes: Attributes, inner = ""): string {
  const pairs = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? "" : ` ${key}="${typeof value === "number" ? Number(value.toFixed(2)) : escape(value)}"`,
  );
  return `<${name}${pairs.join("")}>${inner}</${name}>`;
}

const text = (words: string, x: number, y: number, more: Attributes = {}) =>
  tag("text", { x, y, class: "muted", fill: "currentColor", ...more }, escape(words));
const stroke = (d: string, tone: string, more: Attributes = {}) =>
  tag("path", { d, class: tone, stroke: "currentColor", fill: "none", ...more });
const point = (x: number, y: number) => `${x.toFixed(1)} ${y.toFixed(1)}`;
const yOf = (rate: number) => PLOT.bottom - (PLOT.bottom - PLOT.top) * rate;

function shape(outcome: keyof typeof MARKS, x: number, y: number, opacity?: number): string {
  const { path, tone, solid } = MARKS[outcome];
  const fill = solid ? "currentColor" : "none";
  return stroke(path, tone, { transform: `translate(${point(x, y)})`, fill, opacity, "stroke-width": 1.6 });
}

/** The before/after chart with no script, font or link, which is all that GitHub's image proxy lets through. */
export function chartAsSvg(chart: Chart, { theme }: Pick<ChartQuery, "theme">): string {
  const rules = (name: keyof typeof THEMES) =>
    Object.entries(THEMES[name])
      .map(([tone, colour]) => `.${tone}{color:${colour}}`)
      .join("");
  const style = theme ? rules(theme) : `${rules("light")}@media(prefers-color-scheme:dark){${rules("dark")}}`;
  const title = chart.synthetic ? `Synthetic data: ${chart.job}` : chart.job;
  const root = {
    xmlns: "http://www.w3.org/2000/svg",
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    width: WIDTH,
    height: HEIGHT,
    role: "img",
    "font-family": "system-ui, Segoe UI, Helvetica, Arial, sans-serif",
    "font-size": 12,
  };
  const parts = [
    tag("title", {}, escape(`${title}. ${chart.summary}`)),
    tag("style", {}, style),
    tag("rect", { width: WIDTH, height: HEIGHT, rx: 6, class: "bg", fill: "currentColor" }),
    text(shorten(chart.summary.replace(/\. .*/, "."), 88), MARGIN, 28, {
      class: "fg",
      "font-size": 15,
      "font-weight": 600,
    }),
    text(shorten(title, 110), MARGIN, 47),
    ...(chart.runs.length > 0 ? [...plot(chart), ...key(chart)] : []),
  ];
  return tag("svg", root, parts.join("\n"));
}

function plot({ runs, levels, claims, moments, gap }: Timeline): string[] {
  const {
    domain: [start, end],
    ticks,
    tickFormatter,
  } = timeScale([
    ...runs.map(([at]) => at),
    ...moments.map(({ at }) => at),
    ...levels.map(({ side }) => Date.parse(side.from!)),
  ]);
  const xOf = (at: number) =>
    PLOT.left + ((PLOT.right - PLOT.left) * (Math.max(start, Math.min(at, end)) - start)) / (end - start);
  const across = (rate: number) => `M${point(PLOT.left, yOf(rate))}H${PLOT.right}`;
  const marks = runs.map(([at, , outcome, isLeftOut]) => {
    const y = outcome === "passed" ? PLOT.top - LANE : PLOT.bottom + LANE * (outcome === "failed" ? 1 : 2.2);
    const opacity = isLeftOut ? 0.45 : undefined;
    return runs.length <= MOST_SHAPES
      ? shape(outcome, xOf(at), y, opacity)
      : stroke(`M${Math.round(xOf(at))} ${y - 4}v8`, MARKS[outcome].tone, { opacity });
  });
  return [
    ...(gap
      ? [
          tag("rect", {
            x: xOf(gap.from),
            y: PLOT.top,
            width: xOf(gap.to) - xOf(gap.from),
            height: PLOT.bottom - PLOT.top,
            class: "fg",
            fill: "currentColor",
            opacity: 0.05,
          }),
          text("No runs stored", xOf((gap.from + gap.to) / 2), yOf(0.38), { "text-anchor": "middle" }),
        ]
      : []),
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((rate) => [
      stroke(across(rate), "rule"),
      text(formatPercent(rate), PLOT.left - 8, yOf(rate) + 4, { "text-anchor": "end" }),
    ]),
    ...ticks
      .filter((at, index) => xOf(at) < WIDTH - 45 && (ticks.length < 8 || index % 2 === 0))
      .map((at) => text(tickFormatter(at), xOf(at), PLOT.bottom + 47, { "text-anchor": "middle" })),
    ...levels.flatMap(({ name, side: { from, to, rate, interval } }) => {
      const [x, right, y] = [xOf(Date.parse(from!)) - 4, xOf(Date.parse(to!)) + 4, yOf(interval![1])];
      const band = { x, y, width: right - x, height: yOf(interval![0]) - y, fill: "currentColor", opacity: 0.17 };
      return [
        tag("rect", { ...band, class: LEVEL_TONES[name] }),
        stroke(`M${point(x, yOf(rate!))}H${right.toFixed(1)}`, LEVEL_TONES[name], { "stroke-width": 2.5 }),
      ];
    }),
    stroke(rollingPath(rollingRate(runs).points, xOf, yOf), "fg", { opacity: 0.6 }),
    ...claims.map(({ rate }) => stroke(across(rate), "flaky", { "stroke-dasharray": "6 5", "stroke-width": 1.5 })),
    ...placeLabels(moments, xOf, PLOT.right, 2).flatMap(({ kind, x, text: label, row, anchor, textX }) => {
      const tone = kind === "change" ? "fg" : "muted";
      const top = PLOT.top - 2 * LANE;
      return [
        stroke(`M${point(x, top)}V${PLOT.bottom + 2 * LANE}`, tone, {
          "stroke-dasharray": kind === "change" ? undefined : "1 3",
        }),
        row === undefined
          ? ""
          : text(label, textX || MARGIN, top - 4 - row * LABEL_ROW, { class: tone, "text-anchor": anchor }),
      ];
    }),
    ...distinct(marks),
  ];
}

function key({ runs, levels, claims }: Timeline): string[] {
  const line = (tone: string, more: Attributes) => (x: number, y: number) => stroke(`M${x - 6} ${y}h12`, tone, more);
  const entries = [
    ...levels.map(({ name, side, recorded }) => ({
      words: `${name} ${formatPercent(side.rate!)} (${formatShare(side)}${recorded ? ", recorded" : ""})`,
      draw: line(LEVEL_TONES[name], { "stroke-width": 3 }),
    })),
    ...claims.map(({ rate }) => ({
      words: `Claimed ${formatPercent(rate)}`,
      draw: line("flaky", { "stroke-dasharray": "4 3" }),
    })),
    { words: `Last ${rollingRate(runs).window} runs`, draw: line("fg", {}) },
    ...distinct(runs.map(([, , outcome]) => outcome)).map((outcome) => ({
      words: OUTCOME_WORDS[outcome],
      draw: (x: number, y: number) => shape(outcome, x, y),
    })),
  ];
  let [x, y] = [MARGIN, HEIGHT - 30];
  return entries.flatMap(({ words, draw }) => {
    const size = 32 + words.length * (LETTER_WIDTH - 0.8);
    if (x + size > WIDTH) [x, y] = [MARGIN, y + 17];
    x += size;
    return [draw(x - size + 6, y - 4), text(words, x - size + 17, y)];
  });
}
