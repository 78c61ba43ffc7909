import { readRoute } from "@/app/api/read-route";
import { listErrorRuns } from "@/lib/reports/failure/errors";

export const GET = readRoute("/errors/{id}/runs", listErrorRuns);
