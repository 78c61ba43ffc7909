import { readRoute } from "@/app/api/read-route";
import { listComparedRuns } from "@/lib/reports/compare";

export const GET = readRoute("/compare/runs", listComparedRuns);
