import { readRoute } from "@/app/api/read-route";
import { getGrid } from "@/lib/reports/job/grid";

export const GET = readRoute("/jobs/{job}/grid", getGrid);
