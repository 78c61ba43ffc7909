import { readRoute } from "@/app/api/read-route";
import { getComparisonBreakdown } from "@/lib/reports/comparison/breakdown";
import { breakdownRows } from "@/lib/render/csv";
import { atBuildOrTime } from "@/lib/reports/job/at-build";

export const GET = readRoute(
  "/compare/breakdown",
  async (context, query) => getComparisonBreakdown(context, await atBuildOrTime(context, query)),
  { csv: breakdownRows },
);
