import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { JobReport } from "@/lib/contracts/jobs";
import { jobInWords } from "../words/job-words";
import { jobPath } from "@/lib/contracts/links";
import { linkerFor, markdownDocument, markdownSentence, warningsOf } from "./markdown";
import { jobRangeAsOf } from "@/lib/reports/job/as-of";
import { errorTable, pinned } from "./error";
import { listErrors } from "@/lib/reports/failure/errors";

const TOP_ERRORS = 5;

export async function jobAsMarkdown(
  context: Context,
  job: JobReport,
  base: string | undefined,
  query: Range,
): Promise<string> {
  const { items } = await listErrors(context, {
    ...(await jobRangeAsOf(context, { ...query, job: job.name })),
    limit: TOP_ERRORS,
  });
  return markdownDocument(
    `### ${linkerFor(base)(job.name, jobPath(job.name, pinned(context, query)))}`,
    warningsOf(job),
    markdownSentence(jobInWords(job, context.config.target)),
    items.length > 0 && errorTable(items, base, { job: job.name, ...pinned(context, query), from: job.window.from }),
  );
}
