import { timeScale } from "@/lib/render/chart/time-scale";

// Recharts gives the frame, the axes and the grid. Marks are drawn over them: its own would add 30 kB to a page.
export const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--fg-muted)" } } as const;
export const GRID = { vertical: false, stroke: "var(--rule)" } as const;
export const Y_AXIS_WIDTH = 42;

/** Recharts drops the ticks that do not fit. */
export function timeAxis(times: readonly number[]) {
  return {
    ...AXIS,
    type: "number",
    dataKey: "at",
    ...timeScale(times),
    minTickGap: 22,
    interval: "equidistantPreserveStart",
    allowDataOverflow: true,
  } as const;
}
