import { readRoute } from "@/app/api/read-route";
import { listDurations } from "@/lib/reports/job/durations";

export const GET = readRoute("/jobs/{job}/durations", listDurations);
