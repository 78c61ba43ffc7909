import { groupBy } from "@/lib/base/collections";
import { Numbering } from "@/lib/base/numbering";
import { countBetween, type Presence } from "@/lib/domain/run/presence";
import type { ErrorInSeries, Silence, Streak } from "@/lib/judge/life/error-in-series";
import { placesIn, pullAt, SAME_RUN, testAt, type Series, type Span } from "./columns";
import { failuresOfEach, type SpanFailures } from "./failures";

/** The starts of the first and the last of some runs. */
interface Extent {
  from: number;
  to: number;
}

/** What the errors of one series share. */
interface Home {
  /** A series is in several spans where a run in it had not finished. */
  spans: Span[];
  /** Tells its repo and branch from the others. */
  branch: number;
}

/** The start of the newest run, or 0. */
export const newestStart = (spans: readonly Span[]): number =>
  spans.reduce((newest, { series, start, end }) => (end > start ? Math.max(newest, series.at[end - 1]!) : newest), 0);

/** For each error, how it went in each series, in the order in which it reached them. */
export function findInSeries(spans: readonly Span[], ids: readonly string[]): ErrorInSeries[][] {
  const [homes, branches] = [new Map<Series, Home>(), new Numbering<null>()];
  for (const [series, own] of groupBy(spans, (span) => span.series))
    homes.set(series, { spans: own, branch: branches.numberOf(`${own[0]!.job.repo} ${series.branch}`, () => null) });

  return failuresOfEach(spans, "error", ids).map((found) => {
    const anywhere = { from: Infinity, to: 0 };
    const ofBranches = new Map<number, { extent: Extent; inSeries: InSeries[] }>();
    for (let start = 0, end = 1; start < found.length; end++) {
      if (found[end]?.span.series === found[start]!.span.series) continue;
      const home = homes.get(found[start]!.span.series)!;
      if (!ofBranches.has(home.branch))
        ofBranches.set(home.branch, { extent: { from: Infinity, to: 0 }, inSeries: [] });
      const { extent, inSeries } = ofBranches.get(home.branch)!;
      const one = new InSeries(found.slice(start, end), home.spans, anywhere, extent);
      inSeries.push(one);
      widen(anywhere, one);
      widen(extent, one);
      start = end;
    }
    const all: ErrorInSeries[] = [];
    for (const { inSeries } of ofBranches.values()) for (const one of inSeries) all.push(one);
    return all.sort((a, b) => a.firstAt - b.firstAt);
  });
}

function widen(extent: Extent, { firstAt, lastAt }: ErrorInSeries): void {
  extent.from = Math.min(extent.from, firstAt);
  extent.to = Math.max(extent.to, lastAt);
}

/** An error in one series. A large project has hundreds of thousands, and most of what can be said of one is
 * never asked, so it is worked out only then. */
class InSeries implements ErrorInSeries {
  readonly firstAt: number;
  readonly lastAt: number;
  private readonly series: Series;

  constructor(
    private readonly own: readonly SpanFailures[],
    private readonly spans: readonly Span[],
    private readonly inAnyJob: Extent,
    private readonly inBranch: Extent,
  ) {
    const last = own[own.length - 1]!;
    this.series = last.span.series;
    this.firstAt = this.series.at[own[0]!.placeAt(0)]!;
    this.lastAt = this.series.at[last.placeAt(last.count - 1)]!;
  }

  get job() {
    return this.spans[0]!.job.name;
  }
  get repo() {
    return this.spans[0]!.job.repo;
  }
  get branch() {
    return this.series.branch;
  }
  get hits() {
    return this.own.reduce((sum, { runs }) => sum + runs, 0);
  }
  get hasEarlierRuns() {
    return this.count(this.series.counted, 0, this.own[0]!.placeAt(0)) > 0;
  }
  get anywhere() {
    return this.silenceAfter(this.inAnyJob);
  }
  get onBranch() {
    return this.silenceAfter(this.inBranch);
  }

  get streak() {
    return this.latest.streak;
  }
  get earlierRuns() {
    return this.latest.earlierRuns;
  }

  hitsSince(from: number): number[] {
    return this.own.flatMap(({ places }) => places.map((place) => this.series.at[place]!)).filter((at) => at >= from);
  }

  /** The runs at the end that all failed with it. One PR's runs count once, since the fault may be its own. */
  private get latest(): Omit<Streak, "hits"> {
    const { series, chances } = this;
    const { outcomes, failures } = series;
    const last = this.own.at(-1)!;
    // A job that passes without the error's test is not failing either.
    const nextPass = outcomes.indexOf("p", last.placeAt(last.count - 1));
    const hasPassedSince = this.spans.some(({ start, end }) => nextPass >= start && nextPass < end);
    const owners = new Set<string>();
    let start = Infinity;
    for (const index of hasPassedSince ? [] : this.newestFirst()) {
      const place = failures.place[index]!;
      if (outcomes[place] !== "f" || failures.evidence[index] === SAME_RUN || this.count(chances, place + 1, start) > 0)
        break;
      owners.add(pullAt(series, place) === null ? `run ${place}` : `pull ${pullAt(series, place)}`);
      start = place;
    }
    return { streak: owners.size, earlierRuns: this.count(chances, 0, start) };
  }

  /** Where each of its failures is in the columns. Most streaks end within a few. */
  private *newestFirst(): Generator<number> {
    for (const one of this.own.toReversed())
      for (let position = one.count - 1; position >= 0; position--) yield one.indexAt(position);
  }

  /** A run that did not reach the error's test is not a clean run. */
  private get chances(): Presence {
    const last = this.own[this.own.length - 1]!;
    return testAt(this.series, last.indexAt(last.count - 1))?.reached ?? this.series.counted;
  }

  private silenceAfter({ from, to }: Extent): Silence {
    const { chances } = this;
    const { start, end } = placesIn(this.series, from, to);
    return { hits: this.hits, runs: this.count(chances, start, end), cleanRuns: this.count(chances, end, Infinity) };
  }

  /** How many places of its spans are present, from `least` up to, and not including, `most`. */
  private count(presence: Presence, least: number, most: number): number {
    let count = 0;
    for (const span of this.spans) {
      const start = Math.max(span.start, least);
      const end = Math.min(span.end, most);
      if (end > start) count += countBetween(presence, start, end);
    }
    return count;
  }
}
