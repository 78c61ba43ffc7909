import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

export type Random = ReturnType<typeof seeded>;

export function seeded(seed: number) {
  const generator = mersenne(seed);
  const between = (low: number, high: number) => low + (high - low) * uniformFloat64(generator);
  const whole = (low: number, high: number) => Math.floor(between(low, high + 1));
  const pick = <T>(items: readonly T[]): T => items[whole(0, items.length - 1)]!;
  return {
    between,
    whole,
    pick,
    chance: (probability: number) => between(0, 1) < probability,
    /** As Kubernetes generates the end of a name. */
    suffix: (length = 5) => Array.from({ length }, () => pick([..."bcdfghjklmnpqrstvwxz2456789"])).join(""),
  };
}
