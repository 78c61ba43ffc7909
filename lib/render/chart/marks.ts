import type { Outcome } from "@/lib/domain/run/run";
import type { Verdict } from "@/lib/stats/thresholds";
import type { Colour } from "./palette";
import { stroke, type Spot } from "./scene";

export type MarkName = Outcome | Verdict | "flaky";

const circle = (radius: number) =>
  `M${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** Every status has its own shape, drawn about the origin within 5 units, so that colour is never the only sign. */
export const MARKS: Record<MarkName, { path: string; tone: string; solid?: true }> = {
  passed: { path: circle(2), tone: "passed", solid: true },
  failed: { path: "M-3.4-3.4l6.8 6.8m0-6.8l-6.8 6.8", tone: "failed" },
  flaky: { path: "M0-3l3 3l-3 3l-3-3z", tone: "flaky", solid: true },
  aborted: { path: "M-3.4 0h6.8", tone: "neutral" },
  error: { path: "M0-3.4l3.7 6.6h-7.4z", tone: "flaky" },
  running: { path: circle(3.3), tone: "accent" },
  lost: { path: "M-3-3h6v6h-6z", tone: "neutral" },
  improved: { path: "M-3.8 0.3l2.6 2.7l5-6", tone: "passed" },
  regressed: { path: "M0 3.4l3.7-6.6h-7.4z", tone: "failed", solid: true },
  "not-improved": { path: "M-3.6-1.8h7.2m0 3.6h-7.2", tone: "flaky" },
  inconclusive: { path: `${circle(3.8)}M0-1.8v2h1.6`, tone: "neutral" },
  "no-data": { path: `${circle(3.8)}M-2.6 2.6l5.2-5.2`, tone: "neutral" },
};

/** An outcome's mark at a point. A pass is a dot, which stays round in a stretched chart. */
export function markAt(outcome: Outcome, x: number, y: number): Pick<Spot, "x" | "y" | "size" | "figures"> {
  const { path, tone } = MARKS[outcome];
  const [shape, strokeWidth] = outcome === "passed" ? ["h0", 5] : [`m${path.slice(1)}`, 1.6];
  const colour = tone === "accent" ? tone : (`status-${tone}` as Colour);
  const figure = stroke(`M${Math.round(x)} ${Math.round(y)}${shape}`, colour, { strokeWidth, strokeLinecap: "round" });
  return { x, y, size: [12, 12], figures: [figure] };
}
