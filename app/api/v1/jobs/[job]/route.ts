import { readRoute } from "@/app/api/read-route";
import { jobRangeAsOf } from "@/lib/reports/job/as-of";
import { getJob } from "@/lib/reports/job/jobs";
import { jobAsMarkdown } from "@/lib/render/markdown/job";

export const GET = readRoute(
  "/jobs/{job}",
  async (context, query) => getJob(context, await jobRangeAsOf(context, query)),
  {
    markdown: jobAsMarkdown,
  },
);
