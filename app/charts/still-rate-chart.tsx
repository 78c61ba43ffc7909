import type { Timeline } from "@/lib/contracts/timeline";
import { layOutRates } from "@/lib/render/chart/rate-layout";
import { ChartFrame, SIZES } from "./drawing";
import { RateKey } from "./rate-key";

/** The before/after chart with no zoom and no script of its own, for a page that is opened in passing. */
export function StillRateChart({ timeline }: { timeline: Timeline }) {
  if (timeline.runs.length === 0) return <p className="muted">No runs to chart.</p>;
  const sizes = SIZES.map(({ name, width }) => ({ name, scene: layOutRates(timeline, width) }));
  return (
    <ChartFrame label={`Pass rate of ${timeline.job} over time`} sizes={sizes}>
      <RateKey timeline={timeline} />
    </ChartFrame>
  );
}
