export interface Counts {
  passed: number;
  failed: number;
}

export type Interval = [low: number, high: number];

const Z_95 = 1.959963984540054;

export const total = ({ passed, failed }: Counts): number => passed + failed;

/** The share of counted runs that passed, or `null` if nothing ran. */
export function passRate(counts: Counts): number | null {
  return total(counts) === 0 ? null : counts.passed / total(counts);
}

/** 95% Wilson score interval for a pass rate, or `null` if nothing ran. Assumes independent runs.
 * @example wilsonInterval({ passed: 10, failed: 40 }) // about [0.112, 0.330] */
export function wilsonInterval({ passed, failed }: Counts): Interval | null {
  const runs = passed + failed;
  if (runs === 0) return null;
  const centre = (passed + Z_95 ** 2 / 2) / (runs + Z_95 ** 2);
  const margin = (Z_95 * Math.sqrt((passed * failed) / runs + Z_95 ** 2 / 4)) / (runs + Z_95 ** 2);
  // The ends are set exactly, since rounding would otherwise leave a rate of 0 or 1 outside its own interval.
  return [passed === 0 ? 0 : centre - margin, failed === 0 ? 1 : centre + margin];
}

export function rateOf({ passed, failed }: Counts) {
  return { passed, failed, rate: passRate({ passed, failed }), interval: wilsonInterval({ passed, failed }) };
}

/** A job is reliable when even the pessimistic end of its interval reaches the target. */
export function isReliable(counts: Counts, target: number): boolean {
  return (wilsonInterval(counts)?.[0] ?? 0) >= target;
}
