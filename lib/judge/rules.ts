/** Raise this when the same runs would be judged differently. Stored judgements are then made again, which is no news. */
export const JUDGE_VERSION = 8;
