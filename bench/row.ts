/** One line of the benchmark table. */
export interface Row {
  work: string;
  measured: string;
  /** What it is compared with, measured in the same run. */
  baseline: string;
  target: string;
  met: boolean;
  /** The figures that it sums up, as a column of a second table. */
  column?: { heading: string; cells: Record<string, string> };
}
