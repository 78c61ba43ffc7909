import { readRoute } from "@/app/api/read-route";
import { getComparison } from "@/lib/reports/comparison/job-at-time";
import { comparisonRow } from "@/lib/render/csv";
import { atBuildOrTime } from "@/lib/reports/job/at-build";

export const GET = readRoute(
  "/compare",
  async (context, query) => getComparison(context, await atBuildOrTime(context, query)),
  { csv: (comparison) => [comparisonRow(comparison)] },
);
