import { inventRun, withTest } from "@/bench/invented-runs";
import { findLimits, within } from "@/lib/judge/verdict/limits";
import { placeRuns } from "@/lib/judge/verdict/placement";

export const DAY = 86_400_000;
export const day = (count) => Date.UTC(2026, 5, 18) + count * DAY;

/** A run that starts some days from the merge and takes a tenth of one. */
export const run = (days, fields = {}) =>
  inventRun(day(days), {
    finishedAt: day(days + 0.1),
    origin: "upload",
    repo: "acme/widget",
    branch: "main",
    ...fields,
  });

const FATES = { P: withTest(null), F: withTest("error"), A: { outcome: "aborted" } };

/** One run every so many days: `P` passed, `F` failed with the error "error", `A` was aborted. */
export const series = (firstDay, letters, fields = {}, every = 1) =>
  [...letters].map((letter, index) => run(firstDay + index * every, { ...FATES[letter], ...fields }));

/** One job's runs on the sides of a change that names no error. */
export function placeWithin(runs, split) {
  const placement = placeRuns(runs, split);
  return within(placement, findLimits([{ placement, landing: 0 }], false)[0]);
}

/** A periodic job as the reports have it, split at day 0. */
export const placedJob = (runs) => ({
  ...placeWithin(runs, { at: day(0) }),
  unlimited: placeRuns(runs, { at: day(0) }),
  limits: findLimits([{ placement: placeRuns(runs, { at: day(0) }), landing: 0 }], false)[0],
  job: { name: "ci-e2e", type: "periodic", synthetic: true },
  subject: null,
  happenings: [],
  obstacle: null,
});
