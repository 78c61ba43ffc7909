import { readRoute } from "@/app/api/read-route";
import { listChangePoints } from "@/lib/reports/change-points";

export const GET = readRoute("/jobs/{job}/changepoints", listChangePoints);
