import { readRoute } from "@/app/api/read-route";
import { getRunDetail } from "@/lib/reports/job/run-detail";

export const GET = readRoute("/jobs/{job}/runs/{buildId}", getRunDetail, {
  csv: ({ job, buildId, synthetic, tests }) => tests.map((test) => ({ job, buildId, ...test, synthetic })),
});
