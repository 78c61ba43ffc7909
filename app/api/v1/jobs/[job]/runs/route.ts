import { readRoute } from "@/app/api/read-route";
import { listRuns } from "@/lib/reports/job/runs";

export const GET = readRoute("/jobs/{job}/runs", listRuns);
