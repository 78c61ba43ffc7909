import { readRoute } from "@/app/api/read-route";
import { listJobs } from "@/lib/reports/job/jobs";

export const GET = readRoute("/jobs", listJobs);
