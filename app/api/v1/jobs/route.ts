import { readRoute } from "@/app/api/read-route";
import { jobsAsMarkdown } from "@/lib/render/markdown/lists";
import { listJobs } from "@/lib/reports/job/jobs";

export const GET = readRoute("/jobs", listJobs, { markdown: jobsAsMarkdown });
