import { distinct, getOrMake } from "@/lib/base/collections";
import type { Job } from "@/lib/db/jobs";
import type { HistoryRun, JobHistory, RunFailure } from "@/lib/domain/run/history";
import { forEachPresent, isPresent, type Presence } from "@/lib/domain/run/presence";
import { oldestFirst, outcomeOf, type Outcome } from "@/lib/domain/run/run";
import {
  errorIdAt,
  failureFrom,
  isCountedAt,
  NONE,
  placesIn,
  pullAt,
  RESULT_OF,
  SAME_RUN,
  testAt,
  type Series,
  type Span,
} from "./columns";
import type { Places } from "./run-lists";
import { textReader } from "./texts";

const NOTHING: never[] = [];

/** What the runs of one series share while they are judged. */
class Source {
  private presences: Map<string, Record<"listed" | "reached", Presence>> | undefined;
  private reaches: Int32Array | undefined;
  /** Many runs have one commit. */
  private readonly revisions = new Map<number, string>();
  private readonly readRevision;
  readonly buildIdAt;

  constructor(readonly series: Series) {
    this.readRevision = textReader(series.revisions);
    this.buildIdAt = textReader(series.buildIds);
  }

  /** By the ID of a failing test's newest name. One that has failed under a former name is listed wherever it ran. */
  presencesOf(testId: string) {
    if (!this.presences) {
      const { tests } = this.series;
      const renamed = new Set(tests.flatMap(({ id, newestId }) => (id === newestId ? [] : newestId)));
      this.presences = new Map(
        tests.map(({ newestId: id, presence, reached }) => [
          id,
          { reached, listed: renamed.has(id) ? reached : presence },
        ]),
      );
    }
    return this.presences.get(testId);
  }

  /** A number that the runs which reached the same failing tests share. */
  reachAt(place: number): number {
    if (!this.reaches) {
      const reaches = (this.reaches = new Int32Array(this.series.at.length));
      let last = 0;
      for (const presence of distinct(this.series.tests.map(({ reached }) => reached))) {
        const renumbered: number[] = [];
        forEachPresent(presence, 0, reaches.length, (own) => (reaches[own] = renumbered[reaches[own]!] ??= ++last));
      }
    }
    return this.reaches[place]!;
  }

  revision(index = NONE): string | null {
    return index === NONE ? null : getOrMake(this.revisions, index, () => this.readRevision(index));
  }
}

function errorIdsOf(failures: readonly RunFailure[]): string[] {
  const ids = failures.filter(({ isFlaky }) => !isFlaky).map(({ errorId }) => errorId);
  return ids.length > 1 ? distinct(ids) : ids;
}

/** A view of one place in the columns, so that a long history costs little until it is looked into. */
class RunAt implements HistoryRun {
  readonly at: number;
  readonly outcome: Outcome;
  private found: readonly RunFailure[] | undefined = undefined;
  private errors: readonly string[] | undefined = undefined;

  constructor(
    private readonly source: Source,
    private readonly place: number,
    now: number,
  ) {
    this.at = source.series.at[place]!;
    this.outcome = outcomeOf(RESULT_OF[source.series.outcomes[place]!] ?? null, this.at, now);
  }

  private get series() {
    return this.source.series;
  }
  private get context() {
    return this.series.contexts[this.series.contextOf[this.place]!]!;
  }

  get id() {
    return this.series.runIds[this.place]!;
  }
  get buildId() {
    return this.source.buildIdAt(this.place);
  }
  get finishedAt() {
    const milliseconds = this.series.milliseconds[this.place]!;
    return milliseconds > 0 ? this.at + milliseconds : null;
  }
  get storedAt() {
    return this.series.storedAt[this.place] || null;
  }
  get type() {
    return this.context.type;
  }
  get origin() {
    return this.context.origin;
  }
  get repo() {
    return this.context.repo;
  }
  get labels() {
    return this.context.labels;
  }
  get isUntold() {
    return this.context.isUntold;
  }
  get branch() {
    return this.series.branch;
  }
  get pull() {
    return pullAt(this.series, this.place);
  }
  get batch() {
    const batch = this.series.batches[this.place];
    return batch ? [...batch] : NOTHING;
  }
  get commit() {
    return this.source.revision(this.series.commits[this.place]);
  }
  get head() {
    return this.source.revision(this.series.heads[this.place]);
  }
  get listing() {
    return this.series.listings[this.place]!;
  }

  get likeness() {
    const { series, place } = this;
    const failed = this.failures.map(({ testId, isFlaky }) => (isFlaky ? "" : testId));
    return `${series.serial} ${series.contextOf[place]} ${this.outcome} ${this.listing} ${this.source.reachAt(place)} ${failed}`;
  }

  private readFailures(): readonly RunFailure[] {
    const { series } = this;
    const { place, evidence } = series.failures;
    let found: RunFailure[] = NOTHING;
    for (let index = failureFrom(series, this.place); index < place.length && place[index] === this.place; index++) {
      const failure = {
        errorId: errorIdAt(series, index),
        testId: testAt(series, index)?.newestId ?? null,
        isFlaky: evidence[index] === SAME_RUN,
      };
      // An empty list that is added to takes room for 16, and most runs have one.
      if (found === NOTHING) found = [failure];
      else found.push(failure);
    }
    return found;
  }

  get failures(): readonly RunFailure[] {
    return (this.found ??= this.readFailures());
  }

  /** The search for outages holds every failed run, and asks only this of most, so their failures are not kept. */
  get errorIds(): readonly string[] {
    if (this.outcome !== "failed") return NOTHING;
    return (this.errors ??= errorIdsOf(this.found ?? this.readFailures()));
  }

  hasListed(testId: string): boolean {
    const listed = this.source.presencesOf(testId)?.listed;
    return listed !== undefined && isPresent(listed, this.place);
  }

  hasReached(testId: string): boolean {
    const reached = this.source.presencesOf(testId)?.reached;
    return reached !== undefined && isPresent(reached, this.place);
  }
}

/** How much of a job's past is wanted: on each branch, the runs that led up to a moment. */
export interface Past {
  moment: number;
  /** At least this much time before the last counted run up to that moment, and at least this many runs. */
  length: number;
  runs: number;
  /** Both are then measured by the counted runs that were stored by this time, so that no later one moves the start. */
  storedBy?: number;
}

function firstPlaceOf(series: Series, { moment, length, runs, storedBy }: Past): number {
  const end = placesIn(series, moment).start;
  function lastBefore(place: number): number {
    do place--;
    while (place >= 0 && !(isCountedAt(series, place) && series.storedAt[place]! <= (storedBy ?? Infinity)));
    return place;
  }
  let first = storedBy === undefined ? end - runs : end;
  if (storedBy !== undefined) for (let left = runs; left > 0 && first > 0; left--) first = lastBefore(first);
  return Math.min(first, placesIn(series, (series.at[lastBefore(end)] ?? moment) - length).start);
}

export function historyOfJob(job: Job, spans: readonly Span[], now: number, past?: Past): JobHistory {
  const firstOf = ({ series, start }: Span) => Math.max(start, past ? firstPlaceOf(series, past) : 0);
  return historyOfPlaces(
    job,
    spans.map((span) => ({ span, places: placesFrom(firstOf(span), span.end) })),
    now,
  );
}

export function placesFrom(start: number, end: number): number[] {
  const places: number[] = [];
  for (let place = start; place < end; place++) places.push(place);
  return places;
}

/** Some of one job's runs as the judge takes them. */
export function historyOfPlaces(
  { name, type, repo, synthetic }: Job,
  parts: readonly Places[],
  now: number,
): JobHistory {
  const runs: HistoryRun[] = [];
  let source: Source | undefined;
  for (const { span, places } of parts) {
    if (source?.series !== span.series) source = new Source(span.series);
    for (const place of places) runs.push(new RunAt(source, place, now));
  }
  const all = parts.map(({ span }) => span.series);
  if (all.some((series) => series !== all[0])) runs.sort((a, b) => a.at - b.at || oldestFirst(a, b));
  return { name, type, repo, synthetic, runs, renaming: all.find(({ renaming }) => renaming)?.renaming ?? null };
}
