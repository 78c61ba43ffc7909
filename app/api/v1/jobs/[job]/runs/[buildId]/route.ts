import { readRoute } from "@/app/api/read-route";
import { getRunAnswer } from "@/lib/reports/job/run-answer";

export const GET = readRoute("/jobs/{job}/runs/{buildId}", getRunAnswer, {
  csv: ({ job, buildId, synthetic, tests }) =>
    tests.map(({ suite, source, sourceUrl, ...test }) => ({
      job,
      buildId,
      ...test,
      synthetic,
      suite,
      source,
      sourceUrl,
    })),
});
