import { logBeta } from "@/lib/stats/log-beta";
import type { Tally } from "./onset";
import { tally, type Trial } from "./trials";

const PRIORS = { pulls: 0.4, outside: 0.4, longStanding: 0.2 };

/** The log of the chance of these runs, where the error's rate is drawn from Beta(a, b). */
const logChance = ({ hits, clean }: Tally, a: number, b: number) => logBeta(a + hits, b + clean) - logBeta(a, b);

export const without = (all: Tally, some: Tally): Tally => ({
  hits: all.hits - some.hits,
  clean: all.clean - some.clean,
});

/** A new cause is as likely to break every run as to fail some of them. Without it the error is all but unknown. */
function logChanceOfCause(exposed: Tally, all: Tally): number {
  const [flake, breakage] = [logChance(exposed, 1, 1), logChance(exposed, 20, 1)];
  const larger = Math.max(flake, breakage);
  const either = larger + Math.log((Math.exp(flake - larger) + Math.exp(breakage - larger)) / 2);
  return either + logChance(without(all, exposed), 0.05, 50);
}

/** The chance of each cause: of each change, given the runs that were exposed to it; of something outside, at any moment
 * since `from`; and of an error that was always there. Logarithms keep thousands of runs from rounding to zero. */
export function weighCauses(trials: readonly Trial[], exposed: readonly Tally[], from: number) {
  const all = tally(trials);
  const ofChanges = exposed.map((one) => Math.log(PRIORS.pulls / exposed.length) + logChanceOfCause(one, all));
  const length = Math.max(1, trials.at(-1)!.at - from);
  const later = { ...all };
  const ofMoments = trials.map(({ at, isHit }, index) => {
    const share = (at - (trials[index - 1]?.at ?? from)) / length;
    const weight = Math.log(PRIORS.outside * share) + logChanceOfCause(later, all);
    later[isHit ? "hits" : "clean"]--;
    return weight;
  });
  const always = Math.log(PRIORS.longStanding) + logChance(all, 1, 9);

  const largest = [...ofChanges, ...ofMoments].reduce((a, b) => Math.max(a, b), always);
  const sum = (weights: readonly number[]) => weights.reduce((total, weight) => total + Math.exp(weight - largest), 0);
  const total = sum(ofChanges) + sum(ofMoments) + sum([always]);
  return {
    chances: { pulls: sum(ofChanges) / total, outside: sum(ofMoments) / total, longStanding: sum([always]) / total },
    ofChanges: ofChanges.map((weight) => sum([weight]) / total),
  };
}
