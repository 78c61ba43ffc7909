import { readRoute } from "@/app/api/read-route";
import { listChangePoints } from "@/lib/reports/job/shifts";

export const GET = readRoute("/jobs/{job}/changepoints", listChangePoints);
