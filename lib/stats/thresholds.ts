export const VERDICTS = ["no-data", "regressed", "improved", "not-improved", "inconclusive"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** However often one looks, an unchanged job reaches this with a chance of at most 1 in 20 under the model. */
export const DECISIVE_EVIDENCE = 20;
/** Lower than decisive, since wrongly doubting a fix costs less than wrongly trusting one. */
export const NO_EFFECT_EVIDENCE = 1 / 5;
/** JSON has no infinity. */
export const MAX_EVIDENCE = 1e300;
export const MAX_GREENS = 1000;
/** On fewer runs than this after a change, one failure can take the verdict back. */
export const PROVISIONAL_BELOW_RUNS = 10;
export const DEFAULT_TARGET_RATE = 0.9;

export const isUndecided = (verdict: Verdict): boolean => verdict === "inconclusive" || verdict === "no-data";
export const isProvisional = (verdict: Verdict, runsAfter: number): boolean =>
  !isUndecided(verdict) && runsAfter < PROVISIONAL_BELOW_RUNS;
