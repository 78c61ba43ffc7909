import type { RunMark, Timeline } from "@/lib/contracts/timeline";
import { groupBy } from "@/lib/base/collections";
import { formatCount, formatDate, formatDuration, formatShare } from "@/lib/base/format";
import { jobPath } from "@/lib/contracts/links";
import { countOutcomes } from "@/lib/domain/run/run";
import { DAY, toIso } from "@/lib/base/time";
import { rateOf, total } from "@/lib/stats/counts";
import { median } from "@/lib/stats/durations";
import { Link } from "../components/link";
import { percentOf } from "../components/rates";
import { Table } from "../components/table";
import { Time } from "../components/time";

const MOST_PERIODS = 30;

/** Divides a chart's marks into periods of whole days, newest first, each with a link to its runs. */
function periodsOf<Mark>(job: string, marks: readonly Mark[], runOf: (mark: Mark) => RunMark) {
  const dayOf = (mark: Mark) => Math.floor(runOf(mark)[0] / DAY);
  const first = dayOf(marks[0]!);
  const days = Math.ceil((dayOf(marks.at(-1)!) - first + 1) / MOST_PERIODS);
  const periods = [...groupBy(marks, (mark) => Math.floor((dayOf(mark) - first) / days))].map(([index, within]) => {
    const [from, to] = [index * days, (index + 1) * days - 1].map((day) => toIso((first + day) * DAY).slice(0, 10));
    const dates = days === 1 ? formatDate(from!) : `${formatDate(from!)} to ${formatDate(to!)}`;
    return { within, link: <Link href={`${jobPath(job, { from, to })}#runs`}>{dates}</Link> };
  });
  return periods.reverse();
}

export function RatesByPeriod({ job, runs, moments }: Timeline) {
  const rows = periodsOf(job, runs, (run) => run).map(({ within, link }) => {
    const rate = rateOf(countOutcomes(within.map(([, , outcome]) => ({ outcome }))));
    return { link, rate, others: within.length - total(rate) };
  });
  return (
    <>
      <Table
        label={`Pass rate of ${job} by date`}
        compact
        rows={rows}
        columns={[
          { head: "Dates (UTC)", kind: "wide", cell: ({ link }) => link },
          { head: "Passed", kind: "number", cell: ({ rate }) => formatShare(rate) },
          { head: "Rate", kind: "number", cell: ({ rate }) => percentOf(rate) },
          { head: "Other runs", kind: "number", cell: ({ others }) => formatCount(others) },
        ]}
      />
      <ul className="small">
        {moments.map(({ at, label }, index) => (
          <li key={index}>
            <Time at={at} />: {label}
          </li>
        ))}
      </ul>
    </>
  );
}

export function DurationsByPeriod({ job, runs }: { job: string; runs: (readonly [RunMark, number, boolean])[] }) {
  const rows = periodsOf(job, runs, ([run]) => run).map(({ within, link }) => ({
    link,
    lengths: within.map(([, seconds]) => seconds).sort((a, b) => a - b),
  }));
  return (
    <Table
      label={`Length of the runs of ${job} by date`}
      compact
      rows={rows}
      columns={[
        { head: "Dates (UTC)", kind: "wide", cell: ({ link }) => link },
        { head: "Runs", kind: "number", cell: ({ lengths }) => formatCount(lengths.length) },
        { head: "Median", kind: "number", cell: ({ lengths }) => formatDuration(median(lengths)!) },
        { head: "Longest", kind: "number", cell: ({ lengths }) => formatDuration(lengths.at(-1)!) },
      ]}
    />
  );
}
