import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { ErrorDetail, ErrorReport } from "@/lib/contracts/errors";
import { errorSummary, hoursInWords } from "../words/cost-words";
import { formatCount, formatDate, formatPart, plural } from "@/lib/base/format";
import { errorPath, jobPath, type Query } from "@/lib/contracts/links";
import {
  linkerFor,
  markdownDocument,
  markdownLink,
  markdownSentence,
  markdownTable,
  markdownText,
  warningsOf,
} from "./markdown";
import { firstSeenInWords, lifeInWords, lifeNotes, stateInWords } from "../words/life-words";
import { githubDoubt } from "../words/board-words";
import { shorten } from "@/lib/base/text";
import { toIso } from "@/lib/base/time";

const LISTED = 10;

/** A link's query that keeps showing what its author saw. */
export const pinned = (context: Context, { from, to, asOf = context.now }: Range): Query => ({
  from: toIso(from),
  to: toIso(to),
  asOf: toIso(asOf),
});

export function errorTable(errors: readonly ErrorReport[], base: string | undefined, scope: Query): string {
  return markdownTable(
    ["Error", "Failed runs:", "CI hours:", "First seen", "State"],
    errors.map(({ id, title, failedRuns, hours, firstSeenEver, state, fix, issue }) => [
      linkerFor(base)(shorten(title, 160), errorPath(id, scope)),
      formatCount(failedRuns),
      hoursInWords({ hours, failedRuns }),
      formatDate(firstSeenEver),
      stateInWords({ state, fix }) + (issue ? ` (${markdownLink("issue", issue)})` : ""),
    ]),
  );
}

export function errorAsMarkdown(
  context: Context,
  error: ErrorDetail,
  base: string | undefined,
  query: Range & { job?: string; recent?: string },
): string {
  const link = linkerFor(base);
  return markdownDocument(
    `### ${link(error.title, errorPath(error.id, { job: query.job, recent: query.recent, ...pinned(context, query) }))}`,
    warningsOf(error),
    markdownSentence(lifeInWords(error)) + (error.issue ? ` ${markdownLink("Its issue", error.issue)}.` : ""),
    markdownText([...lifeNotes(error), githubDoubt(error.github)].filter(Boolean).join(" ")),
    markdownText(`${firstSeenInWords(error)} ${errorSummary(error)}`),
    error.onset?.lastClean && markdownSentence(error.onset),
    markdownTable(
      ["Job", "Runs hit:"],
      error.byJob.slice(0, LISTED).map(({ job, hit, runs }) => [link(job, jobPath(job)), formatPart(hit, runs)]),
    ),
    error.byJob.length > LISTED && `And ${plural(error.byJob.length - LISTED, "more job")}.`,
  );
}
