import path from "node:path";
import { formatCount } from "@/lib/base/format";
import { DATA } from "../tests/support/shared-data";
import { backtest, flakeproofRule, greensInARow, readHistories, withHindsight } from "./backtest-method";
import type { Row } from "./row";

const MOST_THAT_DID_NOT_HOLD = 0.02;

/** FLAKEPROOF_HISTORIES names other histories to try. */
export async function benchBacktest(): Promise<Row[]> {
  const histories = readHistories(process.env.FLAKEPROOF_HISTORIES ?? path.join(DATA, "histories.jsonl"));
  const own = backtest(histories, flakeproofRule());
  const withWholePast = backtest(histories, flakeproofRule(Infinity));
  const hindsight = withHindsight(histories);
  const others = [2, 20].map((greens) => ({ greens, ...backtest(histories, greensInARow(greens)) }));
  const row = (work: string, figureOf: (result: typeof own) => string) => ({
    work,
    measured: figureOf(own),
    baseline: others.map((result) => `${figureOf(result)} for ${result.greens} greens`).join("; "),
    target: "none",
    met: true,
  });
  const percent = (count: number) => `${((100 * count) / own.splits).toFixed(1)}%`;
  return [
    row(
      `Called improved, of ${formatCount(own.splits)} arbitrary splits of ${histories.length} real histories`,
      ({ called }) => percent(called),
    ),
    {
      ...row("Called, and did not hold", ({ didNotHold }) => percent(didNotHold)),
      target: "under 2%",
      met: own.didNotHold < MOST_THAT_DID_NOT_HOLD * own.splits,
    },
    {
      ...row("The same, with the job's whole past stored and not 30 runs of it", ({ didNotHold }) =>
        percent(didNotHold),
      ),
      measured: `${percent(withWholePast.didNotHold)}, of ${percent(withWholePast.called)} called; a planted fix in ${withWholePast.medianWait} runs`,
    },
    {
      work: `Improved or regressed with hindsight, of ${formatCount(hindsight.splits)} splits over 10 runs from any shift`,
      measured: `${((100 * hindsight.called) / hindsight.splits).toFixed(1)}%`,
      baseline: "none",
      target: "none",
      met: true,
    },
    row(`Median runs to call one of ${formatCount(own.plantedFixes)} planted fixes`, ({ medianWait }) =>
      String(medianWait),
    ),
  ];
}
