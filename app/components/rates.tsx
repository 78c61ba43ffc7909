import type { ReactNode } from "react";
import type { Rate } from "@/lib/contracts/common";
import { formatInterval, formatPercent, formatShare } from "@/lib/base/format";

import { Link } from "./link";
import { Table } from "./table";

/** The rate and its 95% interval on a scale from 0 to 100%. */
export function IntervalBar({ rate, interval, tone = "neutral" }: Pick<Rate, "rate" | "interval"> & { tone?: string }) {
  if (rate === null || !interval) return null;
  return (
    <span className={`interval ${tone}`} aria-hidden>
      <span
        className="span"
        style={{ left: `${interval[0] * 100}%`, width: `${(interval[1] - interval[0]) * 100}%` }}
      />
      <span className="point" style={{ left: `${rate * 100}%` }} />
    </span>
  );
}

export const percentOf = ({ rate }: Rate): string => (rate === null ? "no runs" : formatPercent(rate));

export interface RateRow {
  name: ReactNode;
  side: Rate;
  /** Leads to the runs that were counted. */
  href?: string;
  tone?: string;
}

/** Several rates with their intervals on one axis. */
export function RateTable({ label, head, rows }: { label: string; head: string; rows: RateRow[] }) {
  return (
    <Table
      label={label}
      rows={rows}
      columns={[
        { head, kind: "wraps", cell: ({ name }) => name },
        {
          head: "Passed",
          kind: "number",
          cell: ({ side, href }) =>
            side.rate !== null && (href ? <Link href={href}>{formatShare(side)}</Link> : formatShare(side)),
        },
        { head: "Rate", kind: "number", cell: ({ side }) => percentOf(side) },
        {
          head: (
            <span className="axis-ends">
              <span>0%</span> <span>100%</span>
            </span>
          ),
          kind: "wide bar",
          cell: ({ side, tone }) => <IntervalBar {...side} tone={tone} />,
        },
        { head: "Likely", kind: "number muted", cell: ({ side }) => side.interval && formatInterval(side.interval) },
      ]}
    />
  );
}
