import { readRoute } from "@/app/api/read-route";
import { listTestRuns } from "@/lib/reports/failure/tests";

export const GET = readRoute("/tests/{id}/runs", listTestRuns);
