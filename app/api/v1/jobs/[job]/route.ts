import { readRoute } from "@/app/api/read-route";
import { getJob } from "@/lib/reports/jobs";

export const GET = readRoute("/jobs/{job}", getJob);
