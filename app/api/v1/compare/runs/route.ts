import { readRoute } from "@/app/api/read-route";
import { listComparedRuns } from "@/lib/reports/comparison/job-at-time";
import { atBuildOrTime } from "@/lib/reports/job/at-build";

export const GET = readRoute("/compare/runs", async (context, query) =>
  listComparedRuns(context, await atBuildOrTime(context, query)),
);
