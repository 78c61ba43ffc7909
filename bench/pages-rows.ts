import { formatCount } from "@/lib/base/format";
import type { readAtOnce, Timings } from "./pages-timing";
import type { Row } from "./row";

export const READERS = { count: 50, seconds: 60 };
/** Memory counts as flat if the last third of the minute holds no more than this over the middle third. */
const FLAT = 1.1;

export interface Measurements {
  idle: Timings;
  syncing: Timings;
  tenfold: Timings;
  readers: Awaited<ReturnType<typeof readAtOnce>>;
  /** The first report across jobs after a start, and the slowest of the largest requests, in milliseconds. */
  extremes: Record<"idle" | "tenfold", { first: number; greediest: number }>;
}

const inMs = (time: number) => `${formatCount(Math.round(time))} ms`;

function pagesRow(work: string, { pages, rounds }: Timings, limitOf: (page: string) => number) {
  const misses = Object.keys(pages).filter((page) => pages[page]! > limitOf(page));
  const figures = Object.entries(pages).map(([page, time]) => `${page} ${Math.round(time)}`);
  const missed = misses.length > 0 ? ` Over the target: ${misses.join(", ")}.` : "";
  return { work, measured: `p95 of ${rounds} calls, in ms: ${figures.join(", ")}.${missed}`, met: misses.length === 0 };
}

export function rowsOf(database: string, { idle, syncing, tenfold, readers, extremes }: Measurements): Row[] {
  const health = (timings: Timings) => `/api/v1/health ${timings.health.toFixed(1)} ms`;
  const beside = (size: "idle" | "tenfold", timings: Timings) =>
    `${health(timings)}; the first report after a start ${inMs(extremes[size].first)}; the largest request ${inMs(extremes[size].greediest)}`;
  return [
    {
      ...pagesRow(`Pages at 150,000 runs, 1,500 jobs and 90,000 failures, ${database}`, idle, () => 20 * idle.health),
      baseline: beside("idle", idle),
      target: `within 20 times health (${inMs(20 * idle.health)})`,
    },
    {
      ...pagesRow(`Pages with ten times the history, ${database}`, tenfold, (page) => 2 * idle.pages[page]!),
      baseline: beside("tenfold", tenfold),
      target: "each within twice its own figure",
    },
    {
      ...pagesRow(`Pages while the server syncs, ${database}`, syncing, (page) => Math.max(150, 3 * idle.pages[page]!)),
      baseline: health(syncing),
      target: "each within three times its own figure, or 150 ms",
    },
    {
      work: `${READERS.count} readers at once for ${READERS.seconds} s, ${database}`,
      measured: `${formatCount(readers.answers)} answers, ${readers.errors} errors; ${Math.round(readers.last)} MiB in the last third`,
      baseline: `${Math.round(readers.middle)} MiB in the middle third`,
      target: `no errors, and memory within ${Math.round((FLAT - 1) * 100)}%`,
      met: readers.errors === 0 && readers.last <= FLAT * readers.middle,
    },
  ];
}
