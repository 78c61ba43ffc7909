import { groupBy } from "@/lib/base/collections";
import { paint, type Colour } from "./palette";

/** An SVG element, with its attributes named as React names them. */
export interface Figure {
  tag: "rect" | "path";
  attributes: Record<string, string | number | undefined>;
}

export interface Label {
  text: string;
  x: number;
  y: number;
  anchor?: "start" | "middle" | "end";
  /** A shift that stays the same when the chart is stretched. */
  dx?: number;
  colour?: Colour;
  isBold?: boolean;
}

/** A mark that the pointer or the keyboard can pick, such as a run. */
export interface Spot {
  x: number;
  y: number;
  /** The area about it that picks it. */
  size: [width: number, height: number];
  figures: Figure[];
  words: string;
  /** A run's start. Spots that have one can be zoomed in on. */
  at?: number;
  href?: string;
  /** A chart may have so many of these that the HTML leaves out their links. */
  isCrowded?: boolean;
}

/** A chart laid out for one width, with 0 at the plot's left edge. The page and the pasted image both draw this. */
export interface Scene {
  width: number;
  height: number;
  /** What lies behind the spots. */
  figures: Figure[];
  labels: Label[];
  /** From left to right. */
  spots: Spot[];
}

export type Span = [from: number, to: number];
export type Scale = (value: number) => number;

export const FONT_SIZE = 11.5;
/** The room left of the plot, for the labels of its levels. */
export const GUTTER = 38;
/** The room under the plot, for its ticks. */
export const AXIS_HEIGHT = 22;

export const round = (value: number): number => Math.round(value * 10) / 10;
export const isNarrow = (width: number): boolean => width < 480;

export const box = (x: number, y: number, width: number, height: number, colour: Colour, more = {}): Figure => ({
  tag: "rect",
  attributes: { x: round(x), y: round(y), width: round(width), height: round(height), fill: paint(colour), ...more },
});

export const stroke = (d: string, colour: Colour, more = {}): Figure => ({
  tag: "path",
  attributes: { d, stroke: paint(colour), fill: "none", ...more },
});

export const across = (left: number, right: number, y: number): string => `M${round(left)} ${round(y)}H${round(right)}`;

/** The figures of all the spots, with the paths that look alike joined into one, which keeps the HTML short. */
export function figuresOf(spots: readonly Spot[]): Figure[] {
  const all = spots.flatMap(({ figures }) => figures);
  const paths = all.filter(({ tag }) => tag === "path");
  const alike = groupBy(paths, ({ attributes }) => Object.values({ ...attributes, d: "" }).join());
  const joined = [...alike.values()].map((same): Figure => ({
    tag: "path",
    attributes: { ...same[0]!.attributes, d: same.map(({ attributes }) => attributes.d).join("") },
  }));
  return [...all.filter(({ tag }) => tag === "rect"), ...joined];
}

/** A rule and a label for each of the values. */
export function gridOf(values: number[], yOf: Scale, format: (value: number) => string, width: number) {
  return {
    figure: stroke(values.map((value) => across(0, width, yOf(value))).join(""), "rule"),
    labels: values.map((value): Label => ({ text: format(value), x: 0, dx: -7, y: yOf(value) + 4, anchor: "end" })),
  };
}
