import type { Context } from "@/lib/config/context";
import type { Page, Paging } from "@/lib/contracts/common";
import type { RunReport } from "@/lib/contracts/runs";
import { findRunsById } from "@/lib/db/runs";
import { bisect } from "@/lib/domain/run/presence";
import { offsetOf, type Hit, type JobSpan } from "./hits";
import { toCursor } from "@/lib/reports/paging";
import { reportRun } from "@/lib/reports/job/runs";

/** Some of a span's runs, by their places, oldest first. */
export interface Places {
  span: JobSpan;
  places: number[];
}

export function placesOf({ span, failures }: Hit): Places {
  const places: number[] = [];
  for (const { place } of failures) if (place !== places[places.length - 1]) places.push(place);
  return { span, places };
}

export function pageOfHits(
  context: Context,
  hits: readonly Hit[],
  query: Paging & { only?: "failed" },
): Promise<Page<RunReport>> {
  const costly = ({ span, failures }: Hit) => ({
    span,
    failures: failures.filter(({ place, evidence }) => evidence !== "same-run" && span.ledger.outcomes[place] === "f"),
  });
  return pageOfPlaces(context, (query.only ? hits.map(costly) : hits).map(placesOf), query);
}

/** Newest first. Only the runs around the page are put in order, and only those on it are read. */
export async function pageOfPlaces(
  context: Context,
  lists: readonly Places[],
  paging: Paging,
): Promise<Page<RunReport>> {
  const [offset, limit] = [offsetOf(paging), paging.limit];
  const needed = offset + limit + 1;
  const firstSince = ({ span, places }: Places, time: number) =>
    bisect(places.length, (index) => span.ledger.at[places[index]!]! >= time);
  const newestTimes = (count: number, floor: number) => {
    const times: number[] = [];
    for (const list of lists) {
      const first = Math.max(firstSince(list, floor), list.places.length - count);
      for (const place of list.places.slice(first)) times.push(list.span.ledger.at[place]!);
    }
    return new Float64Array(times).sort();
  };
  // A few runs of each list give a time that the page cannot go back beyond.
  const floor = newestTimes(Math.ceil((4 * needed) / lists.length), 0).at(-needed) ?? 0;
  const times = newestTimes(needed, floor);
  const [oldest, newest] = [times.at(-needed) ?? 0, times.at(-offset - 1) ?? -1];

  const nearby: { job: string; id: number; at: number; place: number }[] = [];
  let newer = 0;
  for (const list of lists) {
    const { job, ledger } = list.span;
    const end = firstSince(list, newest + 1);
    newer += list.places.length - end;
    for (const place of list.places.slice(firstSince(list, oldest), end))
      nearby.push({ job: job.name, id: ledger.runIds[place]!, at: ledger.at[place]!, place });
  }
  nearby.sort((a, b) => b.at - a.at || (a.job === b.job ? b.place - a.place : a.job < b.job ? -1 : 1));
  const items = nearby.slice(offset - newer, offset - newer + limit);
  const runs = new Map(
    (
      await findRunsById(
        context,
        items.map(({ id }) => id),
      )
    ).map((run) => [run.id, run]),
  );
  return {
    items: items.flatMap(({ job, id }) => (runs.has(id) ? reportRun(context, job, runs.get(id)!) : [])),
    nextCursor: times.length >= needed ? toCursor(offset + limit) : null,
  };
}
