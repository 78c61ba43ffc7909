import { readRoute } from "@/app/api/read-route";
import { listErrorRuns } from "@/lib/reports/failure/errors";
import { rangeAsOf } from "@/lib/reports/job/as-of";

export const GET = readRoute("/errors/{id}/runs", (context, query) => listErrorRuns(context, rangeAsOf(query)));
