import { readRoute } from "@/app/api/read-route";
import { listErrors } from "@/lib/reports/failure/errors";

export const GET = readRoute("/errors", listErrors);
