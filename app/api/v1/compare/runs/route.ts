import { readRoute } from "@/app/api/read-route";
import { listComparedRuns } from "@/lib/reports/comparison/job-at-time";

export const GET = readRoute("/compare/runs", listComparedRuns);
