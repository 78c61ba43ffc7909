import { readRoute } from "@/app/api/read-route";
import { listDurations } from "@/lib/reports/durations";

export const GET = readRoute("/jobs/{job}/durations", listDurations);
