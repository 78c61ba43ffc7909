import { placeRuns } from "@/lib/judge/verdict/placement";

export const DAY = 86_400_000;
export const day = (count) => Date.UTC(2026, 5, 18) + count * DAY;

/** A run that starts some days from the merge and takes a tenth of one. */
export const run = (days, fields = {}) => ({
  id: day(days),
  buildId: String(day(days)),
  at: day(days),
  startedAt: day(days),
  finishedAt: day(days + 0.1),
  outcome: "passed",
  repo: "acme/widget",
  branch: "main",
  pull: null,
  batch: [],
  commit: null,
  head: null,
  ...fields,
});

/** One run every so many days: `P` passed, `F` failed, `A` was aborted. */
export const series = (firstDay, letters, fields = {}, every = 1) =>
  [...letters].map((letter, index) =>
    run(firstDay + index * every, { outcome: { P: "passed", F: "failed", A: "aborted" }[letter], ...fields }),
  );

/** A periodic job as the reports have it, split at day 0. */
export const placedJob = (runs, split = {}) => ({
  ...placeRuns(runs, { at: day(0), ...split }),
  job: { name: "ci-e2e", type: "periodic", synthetic: true },
  happenings: [],
  obstacle: null,
  since: 0,
});
