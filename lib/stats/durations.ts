/** Fewer passes than this say too little about what is usual. */
export const MIN_BASELINE_RUNS = 8;
/** The customary cut-off for a robust z-score; 1.4826 scales the MAD to a normal's standard deviation. */
const OUTLIER_MADS = 3.5 * 1.4826;
/** A very regular job has a tiny MAD, and a run a minute over is no news. */
const MIN_EXCESS = 1.1;

export function median(values: readonly number[]): number | null {
  if (values.length === 0) return null;
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** The duration beyond which a run is unusually slow beside these passed runs, or `null` if they are too few.
 * @example slowThreshold([100, 100, 100, 100, 100, 100, 100, 100]) // 110 */
export function slowThreshold(baseline: readonly number[]): number | null {
  const centre = median(baseline);
  if (centre === null || baseline.length < MIN_BASELINE_RUNS) return null;
  const spread = median(baseline.map((value) => Math.abs(value - centre))) ?? 0;
  return Math.max(centre + OUTLIER_MADS * spread, centre * MIN_EXCESS);
}
