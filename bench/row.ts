/** One line of the benchmark table. */
export interface Row {
  work: string;
  measured: string;
  /** What it is compared with, measured in the same run. */
  baseline: string;
  target: string;
  met: boolean;
}
