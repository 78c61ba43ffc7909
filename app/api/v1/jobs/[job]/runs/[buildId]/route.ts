import { readRoute } from "@/app/api/read-route";
import { runAsMarkdown } from "@/lib/render/markdown/lists";
import { getRunAnswer } from "@/lib/reports/job/run-answer";

export const GET = readRoute("/jobs/{job}/runs/{buildId}", getRunAnswer, {
  markdown: runAsMarkdown,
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
