import { readRoute } from "@/app/api/read-route";
import { getTest } from "@/lib/reports/failure/tests";

export const GET = readRoute("/tests/{id}", getTest);
