import { readRoute } from "@/app/api/read-route";
import { jobRangeAsOf } from "@/lib/reports/as-of";
import { getJob } from "@/lib/reports/jobs";
import { jobAsMarkdown } from "@/lib/reports/job-text";

export const GET = readRoute("/jobs/{job}", async (query) => getJob(await jobRangeAsOf(query)), {
  markdown: jobAsMarkdown,
});
