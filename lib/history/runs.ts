import type { HistoryRun, JobHistory, RunFailure } from "@/lib/domain/run/history";
import { isPresent } from "@/lib/domain/run/presence";
import { oldestFirst, outcomeOf, type Outcome } from "@/lib/domain/run/run";
import type { Job } from "@/lib/db/jobs";
import { failureFrom, NONE, RESULT_OF, SAME_RUN, type Series, type Span } from "./columns";

const NOTHING: never[] = [];

/** A view of one place in the columns, so that a long history costs little until it is looked into. */
class RunAt implements HistoryRun {
  readonly at: number;
  readonly outcome: Outcome;
  private found: readonly RunFailure[] | undefined = undefined;

  constructor(
    private readonly series: Series,
    private readonly place: number,
    now: number,
  ) {
    this.at = series.at[place]!;
    this.outcome = outcomeOf(RESULT_OF[series.outcomes[place]!] ?? null, this.at, now);
  }

  private text(index = NONE): string | null {
    const { texts, textEnds } = this.series;
    return index === NONE ? null : texts.slice(textEnds[index - 1] ?? 0, textEnds[index]);
  }
  private get context() {
    return this.series.contexts[this.series.contextOf[this.place]!]!;
  }

  get id() {
    return this.series.runIds[this.place]!;
  }
  get buildId() {
    return this.text(this.place)!;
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
    const pull = this.series.pulls[this.place] ?? NONE;
    return pull === NONE ? null : pull;
  }
  get batch() {
    return this.series.batches[this.place] ?? NOTHING;
  }
  get commit() {
    return this.text(this.series.commits[this.place]);
  }
  get head() {
    return this.text(this.series.heads[this.place]);
  }
  get listing() {
    return this.series.listings[this.place]!;
  }

  get failures(): readonly RunFailure[] {
    if (this.found) return this.found;
    const { failures, keys, tests } = this.series;
    const found: RunFailure[] = [];
    for (let index = failureFrom(this.series, this.place); failures.place[index] === this.place; index++) {
      found.push({
        errorId: keys.values[failures.error[index]!]!,
        testId: tests.get(Math.max(failures.test[index]!, failures.droppedTest[index]!))?.newestId ?? null,
        isFlaky: failures.evidence[index] === SAME_RUN,
      });
    }
    return (this.found = found.length > 0 ? found : NOTHING);
  }

  get errorIds(): readonly string[] {
    if (this.outcome !== "failed") return NOTHING;
    return [...new Set(this.failures.flatMap(({ errorId, isFlaky }) => (isFlaky ? NOTHING : errorId)))];
  }

  hasListed(testId: string): boolean {
    const listed = this.series.listedOf.get(testId);
    return listed !== undefined && isPresent(listed, this.place);
  }

  hasReached(testId: string): boolean {
    const reached = this.series.reachOf.get(testId);
    return reached !== undefined && isPresent(reached, this.place);
  }
}

/** One job's spans as the judge takes them. `firstOf` gives the place from which each branch is wanted. */
export function historyOfJob(
  { name, type, repo, synthetic }: Job,
  spans: readonly Span[],
  now: number,
  firstOf: (series: Series) => number,
): JobHistory {
  const runs: HistoryRun[] = [];
  for (const { series, start, end } of spans)
    for (let place = Math.max(start, firstOf(series)); place < end; place++) runs.push(new RunAt(series, place, now));
  if (spans.some(({ series }) => series !== spans[0]!.series)) runs.sort((a, b) => a.at - b.at || oldestFirst(a, b));
  const renaming = spans.find(({ series }) => series.renaming)?.series.renaming ?? null;
  return { name, type, repo, synthetic, runs, renaming };
}
