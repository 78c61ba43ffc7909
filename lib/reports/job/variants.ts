import type { Context } from "@/lib/config/context";
import type { CrossJobPage, Range } from "@/lib/contracts/common";
import type { VariantRunsQuery, Variants, VariantsQuery } from "@/lib/contracts/explore";
import type { RunReport } from "@/lib/contracts/runs";
import { distinct, groupBy } from "@/lib/base/collections";
import { labelValue } from "@/lib/domain/run/labels";
import { Problem } from "@/lib/base/problem";
import { rateOf, type Counts } from "@/lib/stats/counts";
import { decideVerdict } from "@/lib/stats/verdict";
import { aliasedMatcher } from "@/lib/config";
import { findJobs } from "@/lib/db/jobs";
import { loadHistory, type History, type Variant, type VariantCounts } from "@/lib/history";
import { sliceOf } from "../paging";
import { pageOfRuns } from "./runs";

/** `job` is a job's name or else a glob. */
async function loadMatching(context: Context, { job, from, to }: Range & { job?: string }): Promise<History> {
  const named = await findJobs(job);
  if (job === undefined || named.length > 0) return loadHistory(context, named, { from, to });
  const matches = aliasedMatcher([job], context.config);
  return loadHistory(
    context,
    (await findJobs()).filter(({ name }) => matches(name)),
    { from, to },
  );
}

/** What is counted for these labels: runs, unless one of them belongs to tests. */
function variantsWith({ ofRuns, ofTests, testLabels }: VariantCounts, ...wanted: string[]) {
  const isOfTests = wanted.some((label) => testLabels.has(label));
  return {
    unit: isOfTests ? ("test results" as const) : ("runs" as const),
    all: (isOfTests ? ofTests : ofRuns).filter(({ labels }) => wanted.every((label) => labels.has(label))),
  };
}

const addUp = (counted: readonly Variant[]): Counts => ({
  passed: counted.reduce((sum, { passed }) => sum + passed, 0),
  failed: counted.reduce((sum, { failed }) => sum + failed, 0),
});

export async function getVariants(context: Context, query: VariantsQuery): Promise<Variants> {
  const history = await loadMatching(context, query);
  const counted = history.countVariants();
  const names = distinct([...counted.ofRuns.flatMap(({ labels }) => [...labels.keys()]), ...counted.testLabels]).sort();
  const unknown = [query.rows, query.columns].find((label) => label !== undefined && !names.includes(label));
  if (unknown)
    throw new Problem(
      "bad-input",
      `No run here has the label "${unknown}". ${names.length > 0 ? `There are ${names.join(", ")}.` : "None has any."}`,
    );
  const labels = names.map((label) => rateByLabel(counted, label));
  return {
    labels,
    matrix: chooseMatrix(counted, labels, query),
    synthetic: history.synthetic,
    complete: history.complete,
  };
}

function rateByLabel(counted: VariantCounts, label: string): Variants["labels"][number] {
  const { unit, all } = variantsWith(counted, label);
  const whole = addUp(all);
  const judged = [...groupBy(all, ({ labels }) => labels.get(label)!)].map(([value, same]) => {
    const own = addUp(same);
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
function chooseMatrix(counted: VariantCounts, labels: Variants["labels"], query: VariantsQuery): Variants["matrix"] {
  const varied = labels.filter(({ values }) => values.length > 1).map(({ label }) => label);
  let best: Variants["matrix"] = null;
  for (const rows of query.rows ? [query.rows] : varied) {
    for (const columns of query.columns ? [query.columns] : varied.filter((label) => label !== rows)) {
      const { unit, all } = variantsWith(counted, rows, columns);
      const groups = [
        ...groupBy(all, (variant) => JSON.stringify([variant.labels.get(rows), variant.labels.get(columns)])).values(),
      ];
      const cells = groups.map((same) => ({
        row: same[0]!.labels.get(rows)!,
        column: same[0]!.labels.get(columns)!,
        ...rateOf(addUp(same)),
      }));
      const isFull =
        distinct(cells.map(({ row }) => row)).length > 1 && distinct(cells.map(({ column }) => column)).length > 1;
      if (isFull) return { rows, columns, unit, cells };
      if (query.rows && query.columns) best = { rows, columns, unit, cells };
    }
  }
  return best;
}

export async function listVariantRuns(context: Context, query: VariantRunsQuery): Promise<CrossJobPage<RunReport>> {
  const wanted = query.label.map(
    (pair) => [pair.slice(0, pair.indexOf("=")), labelValue(pair.slice(pair.indexOf("=") + 1))] as const,
  );
  const history = await loadMatching(context, query);
  const runs = history.runsWithLabels(wanted, sliceOf(query), query.only);
  return { ...(await pageOfRuns(context, runs, query)), complete: history.complete };
}
