import { groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { Job } from "@/lib/db/jobs";
import type { Hit } from "@/lib/judge/onset/trials";
import { pullAt, spanIn, type Series, type Span } from "./columns";
import type { SpanFailures } from "./failures";
import type { Places } from "./run-lists";
import { placesFrom } from "./runs";
import { textReader } from "./texts";
import type { Gap } from "./without-outages";

/** Gives the time in which the runs without an error matter too. */
export type RangeFinder = (hits: readonly Hit[]) => Gap;

/** A span's runs, and the places of its series' hits on either side. A common error has a million runs around it, so
 * their places are listed only to be judged. */
interface Part {
  span: Span;
  earlier: number[];
  later: number[];
}

/** Of most hits, only the time is asked. */
class HitAt implements Hit {
  readonly at: number;

  constructor(
    private readonly series: Series,
    private readonly place: number,
  ) {
    this.at = series.at[place]!;
  }

  get pull() {
    return pullAt(this.series, this.place);
  }
  get buildId() {
    return textReader(this.series.buildIds)(this.place);
  }
}

/** Of each job that has had an error: the runs that had it, and all its runs in a range that holds one. */
export function partsAround(found: readonly SpanFailures[], spansOf: (job: Job) => Span[], rangeOf: RangeFinder) {
  const hits = found.map(({ span, places }) => ({ span, places }));
  const all: Hit[] = [];
  for (const { span, places } of hits) for (const place of places) all.push(new HitAt(span.series, place));
  const { from, to } = rangeOf(all);
  const isInRange = ({ span: { series }, places }: Places) =>
    places.some((place) => series.at[place]! >= from && series.at[place]! <= to);

  return [...groupBy(hits, ({ span }) => span.job)].map(([job, own]): [Job, Part[]] => [
    job,
    own.some(isInRange)
      ? spansOf(job).map((whole) => partOf(spanIn(whole, from, to), own.find(({ span }) => span === whole)?.places))
      : own.map(({ span, places }) => partOf({ ...span, end: span.start }, places)),
  ]);
}

const partOf = (span: Span, hits: readonly number[] = []): Part => ({
  span,
  earlier: hits.filter((place) => place < span.start),
  later: hits.filter((place) => place >= span.end),
});

export const placesOfPart = ({ span, earlier, later }: Part): Places => ({
  span,
  places: earlier.concat(placesFrom(span.start, span.end), later),
});

/** A text that changes with these runs, whatever becomes of their jobs' others. */
export function stampOfParts(parts: readonly Part[]): string {
  return shortHash(
    parts.map(({ span: { job, series, start, end }, earlier, later }) => {
      let sum = earlier.concat(later).reduce((total, place) => total + series.marks[place]!, 0);
      for (let place = start; place < end; place++) sum += series.marks[place]!;
      return [job.name, job.type, job.repo, series.branch, sum];
    }),
  );
}
