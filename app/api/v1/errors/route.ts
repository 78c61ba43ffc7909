import { readRoute } from "@/app/api/read-route";
import { listErrors } from "@/lib/reports/errors";

export const GET = readRoute("/errors", listErrors);
