import type { Context } from "@/lib/config/context";
import { aliasedMatcher } from "@/lib/config";
import type { Range } from "@/lib/contracts/common";
import { findSummarisedJobs, type SummarisedJob } from "@/lib/db/jobs";
import { distinct } from "@/lib/base/collections";
import { failureFrom, SAME_RUN } from "./ledger";
import { forEachPresent } from "@/lib/domain/run/presence";
import type { Labels } from "@/lib/domain/run/run";
import { labelsFromName } from "@/lib/domain/run/variants";
import { total, type Counts } from "@/lib/stats/counts";
import { loadSpans, type JobSpan } from "./hits";
import type { Places } from "./places";

/** The counted runs that have the same labels, or labelled tests' results in them. A result has its run's labels too. */
export interface Trial extends Counts {
  labels: Map<string, string>;
}

export interface Trials {
  ofRuns: Trial[];
  ofTests: Trial[];
  testLabels: Set<string>;
}

export async function loadMatchingSpans(
  context: Context,
  { job: glob, from, to }: Range & { job?: string },
): Promise<JobSpan[]> {
  const named = glob === undefined ? [] : await findSummarisedJobs(glob);
  return loadSpans(context, named.length > 0 ? named : matching(context, glob, await findSummarisedJobs()), {
    from,
    to,
  });
}

function matching(context: Context, glob: string | undefined, jobs: SummarisedJob[]): SummarisedJob[] {
  if (glob === undefined) return jobs;
  const matches = aliasedMatcher([glob], context.config);
  return jobs.filter(({ name }) => matches(name));
}

/** The labels of each of a span's contexts. */
function runLabelsOf({ job, ledger }: JobSpan, variants: Context["config"]["variants"]): Labels[] {
  const ofJob = labelsFromName(variants, "job", job.name);
  return ledger.contexts.map(({ labels }) => ({ ...ofJob, ...labels }));
}

function addTrial(trials: Map<string, Trial>, labels: Labels, { passed, failed }: Counts): void {
  if (total({ passed, failed }) === 0) return;
  const key = JSON.stringify(labels);
  const trial = trials.get(key) ?? { labels: new Map(Object.entries(labels)), passed: 0, failed: 0 };
  trials.set(key, trial);
  trial.passed += passed;
  trial.failed += failed;
}

export function countByLabels(context: Context, spans: readonly JobSpan[]): Trials {
  const { variants } = context.config;
  const [ofRuns, ofTests] = [new Map<string, Trial>(), new Map<string, Trial>()];
  const testLabels = new Set<string>();
  for (const span of spans) {
    const { contextOf, outcomes, counted, labelled, presences, tests, failures } = span.ledger;
    const runLabels = runLabelsOf(span, variants);
    const noCounts = () => runLabels.map(() => ({ passed: 0, failed: 0 }));
    const runCounts = noCounts();
    forEachPresent(counted, span.start, span.end, (place) => {
      if (outcomes[place] === "p") runCounts[contextOf[place]!]!.passed++;
      else runCounts[contextOf[place]!]!.failed++;
    });
    runCounts.forEach((counts, context) => addTrial(ofRuns, runLabels[context]!, counts));
    if (labelled.length === 0) continue;

    // Every result is first taken for a pass, and the few that were not are then moved over.
    const countsOf = new Map(labelled.map((group) => [group, noCounts()]));
    for (const [group, counts] of countsOf) {
      forEachPresent(presences[group.presence]!, span.start, span.end, (place) => {
        if (outcomes[place] !== "-") counts[contextOf[place]!]!.passed += group.tests;
      });
    }
    for (let index = failureFrom(span.ledger, span.start); failures.place[index]! < span.end; index++) {
      const place = failures.place[index]!;
      const group = tests.get(failures.test[index]!)?.labelled;
      if (!group || failures.evidence[index] === SAME_RUN || outcomes[place] === "-") continue;
      const counts = countsOf.get(group)![contextOf[place]!]!;
      counts.passed--;
      counts.failed++;
    }
    for (const [{ labels }, counts] of countsOf) {
      counts.forEach((some, context) => addTrial(ofTests, { ...runLabels[context], ...labels }, some));
      if (counts.some(total)) for (const label of Object.keys(labels)) testLabels.add(label);
    }
  }
  return { ofRuns: [...ofRuns.values()], ofTests: [...ofTests.values()], testLabels };
}

/** The counted runs that have all these labels, themselves or with one of their tests. */
export function placesWithLabels(
  context: Context,
  spans: readonly JobSpan[],
  wanted: readonly (readonly [string, string])[],
  onlyFailed: boolean,
): Places[] {
  const { variants } = context.config;
  const hasAll = (labels: Labels) => wanted.every(([label, value]) => labels[label] === value);
  const isOfTests = spans.some(({ ledger }) =>
    ledger.labelled.some(({ labels }) => wanted.some(([label]) => Object.hasOwn(labels, label))),
  );
  return spans.map((span) => {
    const { contextOf, outcomes, counted, labelled, presences } = span.ledger;
    const runLabels = runLabelsOf(span, variants);
    if (onlyFailed && isOfTests) {
      const { failures, tests } = span.ledger;
      const places = new Set<number>();
      for (let index = failureFrom(span.ledger, span.start); failures.place[index]! < span.end; index++) {
        const [place, own] = [failures.place[index]!, tests.get(failures.test[index]!)?.labelled?.labels];
        const isCounted = failures.evidence[index] !== SAME_RUN && outcomes[place] !== "-";
        if (own && isCounted && hasAll({ ...runLabels[contextOf[place]!], ...own })) places.add(place);
      }
      return { span, places: [...places] };
    }
    const groups = isOfTests
      ? labelled.map(({ labels, presence }) => ({ labels, presence: presences[presence]! }))
      : [{ labels: {}, presence: counted }];
    const lists = groups.flatMap(({ labels, presence }) => {
      const fits = runLabels.map((ofRun) => hasAll({ ...ofRun, ...labels }));
      if (!fits.includes(true)) return [];
      const places: number[] = [];
      forEachPresent(presence, span.start, span.end, (place) => {
        if (fits[contextOf[place]!] && (onlyFailed ? outcomes[place] === "f" : outcomes[place] !== "-"))
          places.push(place);
      });
      return [places];
    });
    return { span, places: lists.length > 1 ? distinct(lists.flat()).sort((a, b) => a - b) : (lists[0] ?? []) };
  });
}
