import { formatCount } from "@/lib/base/format";
import { isOfToday } from "./pages-routes";
import type { readAtOnce, Timings } from "./pages-timing";
import type { Row } from "./row";

export const READERS = { count: 50, seconds: 45 };
export const SLOW_READERS = { count: 8, seconds: 6 };
const MOST_MEBIBYTES = { idle: 400, tenfold: 500 };

/** With no sync going on. */
export interface Idle {
  timings: Timings;
  readers: Awaited<ReturnType<typeof readAtOnce>>;
  /** The first report across jobs after a start, and the slowest of the largest requests, in milliseconds. */
  first: number;
  greediest: number;
  /** From one new run to every stored answer, in milliseconds. */
  newRun: number;
}

export interface Measurements {
  idle: Idle;
  /** By the kind of slow work, the p95 of the health route beside it. */
  beside: Record<string, number>;
  syncing: Timings;
  tenfold: Idle;
}

const whole = (number: number) => formatCount(Math.round(number));

function pagesRow(heading: string, timings: Timings | Idle, limitOf: (page: string) => number) {
  const { pages, health } = "timings" in timings ? timings.timings : timings;
  const today = Object.keys(pages).filter(isOfToday);
  const over = today.filter((page) => pages[page]! > limitOf(page));
  const cells = {
    ...Object.fromEntries(
      Object.entries(pages).map(([page, time]) => [page, over.includes(page) ? `**${whole(time)}**` : whole(time)]),
    ),
    health: whole(health),
    ...("timings" in timings && {
      "first after a start": whole(timings.first),
      "largest request": whole(timings.greediest),
    }),
  };
  const measured = `${today.length - over.length} of ${today.length} within it`;
  return { measured, met: over.length === 0, column: { heading, cells } };
}

function readersRow(work: string, { readers: { answers, errors, atRest, peak, summed } }: Idle, most: number): Row {
  return {
    work: `Peak memory under ${READERS.count} readers, ${work}`,
    measured: `${whole(peak)} MiB, or ${whole(summed)} as ps adds it up; ${errors} errors in ${formatCount(answers)}`,
    baseline: `${whole(atRest)} MiB under one`,
    target: `under ${most} MiB`,
    met: errors === 0 && peak < most,
  };
}

export function rowsOf(database: string, { idle, beside, syncing, tenfold }: Measurements): Row[] {
  const { pages, health } = idle.timings;
  const baseline = "each at 150,000 runs";
  return [
    {
      work: `Today's pages at 150,000 runs, ${database}`,
      ...pagesRow(database, idle, () => 10 * health),
      baseline: `${health.toFixed(1)} ms for health`,
      target: "10 times that",
    },
    {
      work: `Today's pages at 1.5 million runs, ${database}`,
      ...pagesRow("× 10", tenfold, (page) => 2 * pages[page]!),
      baseline,
      target: "twice that",
    },
    {
      work: `Today's pages during a sync, ${database}`,
      ...pagesRow("in a sync", syncing, (page) => Math.max(150, 2 * pages[page]!)),
      baseline,
      target: "twice that, or 150 ms",
    },
    {
      work: `Health beside ${SLOW_READERS.count} ${Object.keys(beside).join(", or ")}, ${database}`,
      measured: `${Object.values(beside)
        .map((time) => time.toFixed(1))
        .join(", ")} ms`,
      baseline: `${health.toFixed(1)} ms without`,
      target: "3 times that",
      met: Object.values(beside).every((time) => time <= 3 * health),
    },
    {
      work: `From one new run to every stored answer, 1.5 million runs, ${database}`,
      measured: `${whole(tenfold.newRun)} ms`,
      baseline: `${whole(idle.newRun)} ms at 150,000 runs`,
      target: "twice that",
      met: tenfold.newRun <= 2 * idle.newRun,
    },
    readersRow(`150,000 runs, ${database}`, idle, MOST_MEBIBYTES.idle),
    readersRow(`1.5 million runs, ${database}`, tenfold, MOST_MEBIBYTES.tenfold),
  ];
}
