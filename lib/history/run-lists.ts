import { bisect } from "@/lib/domain/run/presence";
import type { Span } from "./columns";
import type { Slice, Sliced } from "./slice";

export interface RunOfJob {
  job: string;
  runId: number;
}

/** Some of a span's runs, by their places, oldest first. */
export interface Places {
  span: Span;
  places: number[];
}

/** Newest first. Only the runs around the slice are put in order. */
export function sliceOfRuns(given: readonly Places[], { offset, limit }: Slice): Sliced<RunOfJob> {
  const lists = given.map(({ span, places }) => ({ span, places }));
  const needed = offset + limit + 1;
  const firstSince = ({ span, places }: Places, time: number) =>
    bisect(places.length, (index) => span.series.at[places[index]!]! >= time);
  const newestTimes = (count: number, floor: number) => {
    const times: number[] = [];
    for (const list of lists) {
      const first = Math.max(firstSince(list, floor), list.places.length - count);
      for (const place of list.places.slice(first)) times.push(list.span.series.at[place]!);
    }
    return new Float64Array(times).sort();
  };
  // The newest few runs of each list already fill the slice, so no run older than those needs to be sorted.
  const floor = newestTimes(Math.ceil((4 * needed) / lists.length), 0).at(-needed) ?? 0;
  const times = newestTimes(needed, floor);
  const [oldest, newest] = [times.at(-needed) ?? 0, times.at(-offset - 1) ?? -1];

  const nearby: { job: string; runId: number; at: number; place: number }[] = [];
  let newer = 0;
  for (const list of lists) {
    const { job, series } = list.span;
    const end = firstSince(list, newest + 1);
    newer += list.places.length - end;
    for (const place of list.places.slice(firstSince(list, oldest), end))
      nearby.push({ job: job.name, runId: series.runIds[place]!, at: series.at[place]!, place });
  }
  nearby.sort((a, b) => b.at - a.at || (a.job === b.job ? b.place - a.place : a.job < b.job ? -1 : 1));
  const items = nearby.slice(offset - newer, offset - newer + limit);
  return { items: items.map(({ job, runId }) => ({ job, runId })), hasMore: times.length >= needed };
}
