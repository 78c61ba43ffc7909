import { loadConfig } from "../config";
import type { Range } from "../contracts/common";
import type { JobReport } from "../contracts/jobs";
import { jobInWords } from "../domain/job-words";
import { jobPath } from "../domain/links";
import { linkerFor, markdownDocument, markdownSentence, SYNTHETIC_WARNING } from "../domain/markdown";
import { jobRangeAsOf } from "./as-of";
import { errorTable, pinned } from "./error-text";
import { listErrors } from "./errors";

const TOP_ERRORS = 5;

export async function jobAsMarkdown(job: JobReport, base: string | undefined, query: Range): Promise<string> {
  const { items } = await listErrors({ ...(await jobRangeAsOf({ ...query, job: job.name })), limit: TOP_ERRORS });
  return markdownDocument(
    `### ${linkerFor(base)(job.name, jobPath(job.name, pinned(query)))}`,
    job.synthetic && `**${SYNTHETIC_WARNING}**`,
    markdownSentence(jobInWords(job, loadConfig().target)),
    items.length > 0 && errorTable(items, base, { job: job.name, ...pinned(query), from: job.window.from }),
  );
}
