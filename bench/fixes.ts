import { formatCount } from "@/lib/base/format";
import { simulateFixes } from "./fixes-method";
import type { Row } from "./row";

const TRIALS = 1000;
const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

export async function benchFixes(): Promise<Row[]> {
  const { failed, proven, medianWait } = simulateFixes(TRIALS);
  return [
    ...failed.map(({ way, calledGone }) => ({
      work: `"Gone" at any look, of ${formatCount(TRIALS)} synthetic fixes, each of which ${way}`,
      measured: percent(calledGone),
      baseline: "none",
      target: "under 3%",
      met: calledGone < 0.03,
    })),
    {
      work: `"Gone" within 30 runs, of ${formatCount(TRIALS)} synthetic fixes that worked`,
      measured: `${percent(proven)}, after a median of ${medianWait} runs`,
      baseline: "none",
      target: "over 90%",
      met: proven > 0.9,
    },
  ];
}
