import { distinct, type Numbers } from "@/lib/base/collections";
import { Numbering } from "@/lib/base/numbering";
import { firstAtLeast } from "@/lib/domain/run/presence";
import { failureAt, failureFrom, NONE, type PlacedFailure, type Span, type Subject } from "./columns";

/** Up to so many, searching each list for each ID is quicker than reading it once. */
const FEW_IDS = 2;

/** The failures of one error or test in one span, oldest first. There is at least one. A common error has tens of
 * thousands, so this is a view of the series' index, and makes no object for each unless asked to. */
export class SpanFailures {
  private placed: PlacedFailure[] | undefined = undefined;

  constructor(
    readonly span: Span,
    private readonly indexes: Numbers,
    private readonly first: number,
    readonly count: number,
  ) {}

  /** Where one of them is in the series' columns of failures. */
  indexAt(position: number): number {
    return this.indexes[this.first + position]!;
  }

  placeAt(position: number): number {
    return this.span.series.failures.place[this.indexAt(position)]!;
  }

  /** How many runs they are in. */
  get runs(): number {
    let runs = 1;
    for (let position = 1; position < this.count; position++)
      if (this.placeAt(position) !== this.placeAt(position - 1)) runs++;
    return runs;
  }

  /** The places of those runs. */
  get places(): number[] {
    const places = [this.placeAt(0)];
    for (let position = 1; position < this.count; position++)
      if (this.placeAt(position) !== places[places.length - 1]) places.push(this.placeAt(position));
    return places;
  }

  get failures(): PlacedFailure[] {
    if (this.placed) return this.placed;
    this.placed = [];
    for (let position = 0; position < this.count; position++)
      this.placed.push(failureAt(this.span.series, this.indexAt(position)));
    return this.placed;
  }
}

export const keysOf = (spans: readonly Span[]) => spans[0]?.series.keys ?? new Numbering<string>();

/** Visits, in each span, those of these errors or tests that its series lists. `own` is its index in that series. */
export function forEachListed(
  spans: readonly Span[],
  subject: Subject,
  ids: readonly string[],
  visit: (span: Span, own: number, index: number) => void,
): void {
  const keys = keysOf(spans);
  const wanted = ids.map((id) => keys.find(id) ?? NONE);
  const listedIn = ({ series }: Span) => (subject === "error" ? series.errorKeys : series.testKeys);
  if (ids.length <= FEW_IDS) {
    for (const span of spans) {
      for (let index = 0; index < wanted.length; index++) {
        const own = listedIn(span).indexOf(wanted[index]!);
        if (own !== NONE) visit(span, own, index);
      }
    }
    return;
  }
  const indexOf = new Int32Array(keys.values.length).fill(NONE);
  for (const [index, key] of wanted.entries()) if (key !== NONE) indexOf[key] = index;
  for (const span of spans) {
    const listed = listedIn(span);
    for (let own = 0; own < listed.length; own++)
      if (indexOf[listed[own]!] !== NONE) visit(span, own, indexOf[listed[own]!]!);
  }
}

/** Gives the failures that a span has of one of its series' errors or tests. */
export function failureFinder(span: Span, subject: Subject): (own: number) => SpanFailures | null {
  const { starts, failures } = span.series.index[subject];
  const [least, most] = [failureFrom(span.series, span.start), failureFrom(span.series, span.end)];
  return (own) => {
    const first = firstAtLeast(failures, least, starts[own], starts[own + 1]);
    const count = firstAtLeast(failures, most, first, starts[own + 1]) - first;
    return count > 0 ? new SpanFailures(span, failures, first, count) : null;
  };
}

/** The failures of each of these errors or tests. */
export function failuresOfEach(spans: readonly Span[], subject: Subject, ids: readonly string[]): SpanFailures[][] {
  const found = ids.map((): SpanFailures[] => []);
  let last: { span: Span; find: ReturnType<typeof failureFinder> } | undefined;
  const withRuns = spans.filter(({ start, end }) => start < end);
  forEachListed(withRuns, subject, ids, (span, own, index) => {
    if (last?.span !== span) last = { span, find: failureFinder(span, subject) };
    const failures = last.find(own);
    if (failures) found[index]!.push(failures);
  });
  return found;
}

export const failuresOf = (spans: readonly Span[], subject: Subject, id: string): SpanFailures[] =>
  failuresOfEach(spans, subject, [id])[0]!;

/** For each of these errors or tests, in how many runs it is. */
export const countRunsWith = (spans: readonly Span[], subject: Subject, ids: readonly string[]): number[] =>
  failuresOfEach(spans, subject, ids).map((found) => found.reduce((sum, { runs }) => sum + runs, 0));

/** For each error, the jobs of these spans that have ever had it. */
export function findJobsWithErrors(spans: readonly Span[], errorIds: readonly string[]): Span["job"][][] {
  const found = errorIds.map((): Span["job"][] => []);
  forEachListed(spans, "error", errorIds, ({ job, series }, own, index) => {
    const { starts } = series.index.error;
    if (starts[own + 1]! > starts[own]! && found[index]!.at(-1) !== job) found[index]!.push(job);
  });
  return found;
}

/** Counts the runs in which each thing was seen. A run's failures must come one after another. */
export class RunCounter<Key> {
  private readonly counts = new Map<Key, { key: Key; hit: number; runId: number }>();

  add(key: Key, runId: number): void {
    const count = this.counts.get(key);
    if (!count) return void this.counts.set(key, { key, hit: 1, runId });
    if (count.runId !== runId) count.hit++;
    count.runId = runId;
  }

  /** Each with the last run that was added for it. */
  top(limit = Infinity) {
    return [...this.counts.values()].sort((a, b) => b.hit - a.hit || (a.key < b.key ? -1 : 1)).slice(0, limit);
  }
}

/** In the order of the spans, which is by name. */
export const jobNamesOf = (found: readonly SpanFailures[]): string[] =>
  distinct(found.map(({ span }) => span.job.name));
