import { readRoute } from "@/app/api/read-route";
import { listTests } from "@/lib/reports/failure/tests";

export const GET = readRoute("/tests", listTests);
