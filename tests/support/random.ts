import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

export function seededRandom(seed: number) {
  const generator = mersenne(seed);
  return () => uniformFloat64(generator);
}
