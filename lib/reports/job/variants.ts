import { pastOffThread } from "@/lib/answers/off-thread";
import { EVERY_JOB } from "@/lib/base/job-pattern";
import type { Context } from "@/lib/config/context";
import { groupMatcher } from "@/lib/config/groups";
import type { CrossJobPage } from "@/lib/contracts/common";
import type { ScopeQuery } from "@/lib/contracts/errors";
import type { VariantRunsQuery, Variants, VariantsQuery } from "@/lib/contracts/explore";
import type { RunReport } from "@/lib/contracts/runs";
import { distinct, groupBy } from "@/lib/base/collections";
import { labelValue } from "@/lib/domain/run/labels";
import { Problem } from "@/lib/base/problem";
import { rateOf } from "@/lib/stats/counts";
import { sumCounts } from "@/lib/stats/pooled";
import { decideVerdict } from "@/lib/stats/verdict";
import { aliasedMatcher } from "@/lib/config";
import { findJobs } from "@/lib/db/jobs";
import { loadHistory, type History, type Variant, type VariantCounts } from "@/lib/history";
import { withoutOutages } from "../failure/figures";
import { sliceOf } from "../paging";
import { pageOfRuns } from "./runs";

/** `job` is a job's name or else a glob. */
async function loadMatching(context: Context, { job, group, from, to, asOf }: ScopeQuery): Promise<History> {
  const named = await findJobs(job);
  const matches = aliasedMatcher([job ?? EVERY_JOB], context.config);
  const isInGroup = groupMatcher(group, context.config);
  const jobs = named.length > 0 ? named : (await findJobs()).filter(({ name }) => matches(name));
  const inGroup = jobs.filter(({ name }) => isInGroup(name));
  return withoutOutages(context, await loadHistory(context, inGroup, { from, to, asOf }));
}

/** What is counted for these labels: runs, unless one of them belongs to tests. */
function variantsWith({ ofRuns, ofTests, testLabels }: VariantCounts, ...wanted: string[]) {
  const isOfTests = wanted.some((label) => testLabels.has(label));
  return {
    unit: isOfTests ? ("test results" as const) : ("runs" as const),
    all: (isOfTests ? ofTests : ofRuns).filter(({ labels }) => wanted.every((label) => labels.has(label))),
  };
}

/** The counts of two sides from the day on which both had begun to run until either stopped. At other times all jobs may
 * have fared differently. */
function whileBothRan(own: readonly Variant[], others: readonly Variant[]) {
  const sides = [own, others].map((side) => side.flatMap(({ days }) => [...days]));
  const first = Math.max(...sides.map((days) => days.reduce((least, [day]) => Math.min(least, day), Infinity)));
  const last = Math.min(...sides.map((days) => days.reduce((most, [day]) => Math.max(most, day), 0)));
  const [ofOwn, ofOthers] = sides.map((days) =>
    sumCounts(days.flatMap(([day, counts]) => (day >= first && day <= last ? counts : []))),
  );
  return { own: ofOwn!, others: ofOthers! };
}

export const getVariants = pastOffThread("variants", async (context, query: VariantsQuery): Promise<Variants> => {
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
});

function rateByLabel(counted: VariantCounts, label: string): Variants["labels"][number] {
  const { unit, all } = variantsWith(counted, label);
  const judged = [...groupBy(all, ({ labels }) => labels.get(label)!)].map(([value, same]) => {
    const others = all.filter(({ labels }) => labels.get(label) !== value);
    const compared = whileBothRan(same, others);
    return { value, ...rateOf(sumCounts(same)), compared, verdict: decideVerdict(compared.others, compared.own) };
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
        ...rateOf(sumCounts(same)),
      }));
      const isFull =
        distinct(cells.map(({ row }) => row)).length > 1 && distinct(cells.map(({ column }) => column)).length > 1;
      if (isFull) return { rows, columns, unit, cells };
      if (query.rows && query.columns) best = { rows, columns, unit, cells };
    }
  }
  return best;
}

export const listVariantRuns = pastOffThread(
  "variant runs",
  async (context, query: VariantRunsQuery): Promise<CrossJobPage<RunReport>> => {
    const wanted = query.label.map(
      (pair) => [pair.slice(0, pair.indexOf("=")), labelValue(pair.slice(pair.indexOf("=") + 1))] as const,
    );
    const history = await loadMatching(context, query);
    const runs = history.runsWithLabels(wanted, sliceOf(query), query.only);
    return { ...(await pageOfRuns(context, runs, query)), complete: history.complete };
  },
);
