import path from "node:path";
import { expect, test } from "vitest";
import { backtest, flakeproofRule, greensInARow, readHistories } from "@/bench/backtest-method";
import { DATA, noData } from "../support/shared-data";

test.skipIf(noData)(
  "on real histories, under 2% of splits get a call that does not hold, unlike with two greens",
  () => {
    const histories = readHistories(path.join(DATA, "histories.jsonl"));
    // Every fifth split keeps this quick. The benchmark tries them all.
    const [own, twoGreens] = [flakeproofRule(), greensInARow(2)].map((rule) => backtest(histories, rule, 5));
    expect(own.splits).toBeGreaterThan(400);
    expect(own.didNotHold / own.splits).toBeLessThan(0.02);
    expect(twoGreens.didNotHold / own.splits).toBeGreaterThan(0.3);
    // A rule that never called anything would pass the above.
    expect(own.medianWait).toBeLessThan(10);
  },
);
