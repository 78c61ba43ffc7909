import { readRoute } from "@/app/api/read-route";
import { listErrorRuns } from "@/lib/reports/errors";

export const GET = readRoute("/errors/{id}/runs", listErrorRuns);
