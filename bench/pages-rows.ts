import { formatCount } from "@/lib/base/format";
import type { readAtOnce, Timings } from "./pages-timing";
import type { Row } from "./row";

export const READERS = { count: 50, seconds: 45 };
const MOST_MEBIBYTES = { idle: 450, tenfold: 700 };

/** With no sync going on. */
export interface Idle {
  timings: Timings;
  readers: Awaited<ReturnType<typeof readAtOnce>>;
  /** The first report across jobs after a start, and the slowest of the largest requests, in milliseconds. */
  first: number;
  greediest: number;
}

export interface Measurements {
  idle: Idle;
  syncing: Timings;
  tenfold: Idle;
}

const whole = (number: number) => formatCount(Math.round(number));

function pagesRow(heading: string, timings: Timings | Idle, limitOf: (page: string) => number) {
  const { pages, health } = "timings" in timings ? timings.timings : timings;
  const within = Object.keys(pages).filter((page) => pages[page]! <= limitOf(page));
  const cells = {
    ...Object.fromEntries(
      Object.entries(pages).map(([page, time]) => [page, within.includes(page) ? whole(time) : `**${whole(time)}**`]),
    ),
    health: whole(health),
    ...("timings" in timings && {
      "first after a start": whole(timings.first),
      "largest request": whole(timings.greediest),
    }),
  };
  const all = Object.keys(pages).length;
  return { measured: `${within.length} of ${all} within it`, met: within.length === all, column: { heading, cells } };
}

function readersRow(work: string, { readers: { answers, errors, atRest, peak } }: Idle, most: number): Row {
  return {
    work: `Peak memory under ${READERS.count} readers, ${work}`,
    measured: `${whole(peak)} MiB; ${errors} errors in ${formatCount(answers)}`,
    baseline: `${whole(atRest)} MiB under one`,
    target: `under ${most} MiB`,
    met: errors === 0 && peak < most,
  };
}

export function rowsOf(database: string, { idle, syncing, tenfold }: Measurements): Row[] {
  const { pages, health } = idle.timings;
  const baseline = "each at 150,000 runs";
  return [
    {
      work: `Pages at 150,000 runs, ${database}`,
      ...pagesRow(database, idle, () => 20 * health),
      baseline: `${health.toFixed(1)} ms for health`,
      target: "20 times that",
    },
    {
      work: `Pages at 1.5 million runs, ${database}`,
      ...pagesRow("× 10", tenfold, (page) => 2 * pages[page]!),
      baseline,
      target: "twice that",
    },
    {
      work: `Pages during a sync, ${database}`,
      ...pagesRow("in a sync", syncing, (page) => Math.max(150, 3 * pages[page]!)),
      baseline,
      target: "3 times that, or 150 ms",
    },
    readersRow(`150,000 runs, ${database}`, idle, MOST_MEBIBYTES.idle),
    readersRow(`1.5 million runs, ${database}`, tenfold, MOST_MEBIBYTES.tenfold),
  ];
}
