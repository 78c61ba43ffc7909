import type { Context } from "@/lib/config/context";
import type { Page } from "@/lib/contracts/common";
import type { VariantRunsQuery, Variants, VariantsQuery } from "@/lib/contracts/explore";
import type { RunReport } from "@/lib/contracts/runs";
import { distinct, groupBy } from "@/lib/base/collections";
import { labelValue } from "@/lib/domain/run/labels";
import { Problem } from "@/lib/base/problem";
import { rateOf, type Counts } from "@/lib/stats/counts";
import { decideVerdict } from "@/lib/stats/verdict";
import { pageOfPlaces } from "@/lib/history/places";
import { countByLabels, loadMatchingSpans, placesWithLabels, type Trial, type Trials } from "@/lib/history/trials";

/** What is counted for these labels: runs, unless one of them belongs to tests. */
function trialsWith({ ofRuns, ofTests, testLabels }: Trials, ...wanted: string[]) {
  const isOfTests = wanted.some((label) => testLabels.has(label));
  return {
    unit: isOfTests ? ("test results" as const) : ("runs" as const),
    all: (isOfTests ? ofTests : ofRuns).filter(({ labels }) => wanted.every((label) => labels.has(label))),
  };
}

const countTrials = (trials: readonly Trial[]): Counts => ({
  passed: trials.reduce((sum, { passed }) => sum + passed, 0),
  failed: trials.reduce((sum, { failed }) => sum + failed, 0),
});

export async function getVariants(context: Context, query: VariantsQuery): Promise<Variants> {
  const spans = await loadMatchingSpans(context, query);
  const trials = countByLabels(context, spans);
  const names = distinct([...trials.ofRuns.flatMap(({ labels }) => [...labels.keys()]), ...trials.testLabels]).sort();
  const unknown = [query.rows, query.columns].find((label) => label !== undefined && !names.includes(label));
  if (unknown)
    throw new Problem(
      "bad-input",
      `No run here has the label "${unknown}". ${names.length > 0 ? `There are ${names.join(", ")}.` : "None has any."}`,
    );
  const labels = names.map((label) => rateByLabel(trials, label));
  return {
    labels,
    matrix: chooseMatrix(trials, labels, query),
    synthetic: spans.some(({ job }) => job.synthetic),
  };
}

function rateByLabel(trials: Trials, label: string): Variants["labels"][number] {
  const { unit, all } = trialsWith(trials, label);
  const whole = countTrials(all);
  const judged = [...groupBy(all, ({ labels }) => labels.get(label)!)].map(([value, same]) => {
    const own = countTrials(same);
    return {
      value,
      ...rateOf(own),
      verdict: decideVerdict({ passed: whole.passed - own.passed, failed: whole.failed - own.failed }, own),
    };
  });
  // One bad value makes every other look good beside the rest, which is not news.
  const hasWorse = judged.some(({ verdict }) => verdict === "regressed");
  const values = judged.map(({ verdict, ...value }) => ({
    ...value,
    standsApart:
      verdict === "regressed" ? ("worse" as const) : verdict === "improved" && !hasWorse ? ("better" as const) : null,
  }));
  return { label, unit, values: values.sort((a, b) => a.rate! - b.rate! || (a.value < b.value ? -1 : 1)) };
}

/** The two labels that were asked for, or else the first pair that varies together. */
function chooseMatrix(trials: Trials, labels: Variants["labels"], query: VariantsQuery): Variants["matrix"] {
  const varied = labels.filter(({ values }) => values.length > 1).map(({ label }) => label);
  let best: Variants["matrix"] = null;
  for (const rows of query.rows ? [query.rows] : varied) {
    for (const columns of query.columns ? [query.columns] : varied.filter((label) => label !== rows)) {
      const { unit, all } = trialsWith(trials, rows, columns);
      const groups = [
        ...groupBy(all, (trial) => JSON.stringify([trial.labels.get(rows), trial.labels.get(columns)])).values(),
      ];
      const cells = groups.map((same) => ({
        row: same[0]!.labels.get(rows)!,
        column: same[0]!.labels.get(columns)!,
        ...rateOf(countTrials(same)),
      }));
      const isFull =
        distinct(cells.map(({ row }) => row)).length > 1 && distinct(cells.map(({ column }) => column)).length > 1;
      if (isFull) return { rows, columns, unit, cells };
      if (query.rows && query.columns) best = { rows, columns, unit, cells };
    }
  }
  return best;
}

export async function listVariantRuns(context: Context, query: VariantRunsQuery): Promise<Page<RunReport>> {
  const wanted = query.label.map(
    (pair) => [pair.slice(0, pair.indexOf("=")), labelValue(pair.slice(pair.indexOf("=") + 1))] as const,
  );
  return pageOfPlaces(
    context,
    placesWithLabels(context, await loadMatchingSpans(context, query), wanted, query.only === "failed"),
    query,
  );
}
