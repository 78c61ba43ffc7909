import { readRoute } from "@/app/api/read-route";
import { listComparedRuns } from "@/lib/reports/change/job-at-time";

export const GET = readRoute("/compare/runs", listComparedRuns);
