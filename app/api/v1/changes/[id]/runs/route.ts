import { readRoute } from "@/app/api/read-route";
import { listChangeRuns } from "@/lib/reports/change/changes";

export const GET = readRoute("/changes/{id}/runs", listChangeRuns);
