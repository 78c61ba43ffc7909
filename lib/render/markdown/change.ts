import { formatCount, formatEvidence, plural } from "@/lib/base/format";
import { shortHash } from "@/lib/base/hash";
import { shorten } from "@/lib/base/text";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import { changePath, withQuery, type Query } from "@/lib/contracts/links";
import { CAUSE_CAVEAT } from "@/lib/domain/verdict/words/verdict-words";
import { shownJobOf } from "@/lib/reports/change/change-view";
import { beforeInWords, rateInWords, standingInWords } from "../words/change-words";
import {
  linkerFor,
  markdownCode,
  markdownDocument,
  markdownLink,
  markdownSentence,
  markdownTable,
  markdownText,
  SYNTHETIC_WARNING,
} from "./markdown";

const MAX_JOBS = 40;
const NO_CHART =
  "<sub>There is no chart, since GitHub can fetch one only from a public address. Set publicUrl in the config.</sub>";

/** The query of a link that goes on showing this report, whatever is stored or declared later. */
export const frozenQueryOf = (context: Context, { asOf, frozen }: ChangeReport): Query => ({
  frozen,
  asOf: asOf ?? toIso(context.now),
});

export function verdictTable(comparisons: readonly ChangeComparison[]): string {
  const hasError = comparisons.some(({ error }) => error);
  const hitsOf = ({ failed, passed }: ChangeComparison["after"]) =>
    failed + passed > 0 ? `${formatCount(failed)} of ${formatCount(failed + passed)}` : "no runs";
  const rows = comparisons.map((comparison) => {
    const { job, verdict, after, evidence, error } = comparison;
    if (comparison.obstacle) return [markdownText(shorten(job, 150)), markdownText(comparison.summary)];
    const weight =
      verdict === "no-data" ? "none" : formatEvidence(evidence[verdict === "regressed" ? verdict : "improved"]);
    const ofError = error ? [`${hitsOf(error.before)}, then ${hitsOf(error.after)}`] : [];
    return [
      shorten(job, 150),
      standingInWords(comparison),
      beforeInWords(comparison),
      rateInWords(after),
      weight,
      ...ofError,
    ].map(markdownText);
  });
  const heads = ["Job", "Pass rate", "Passed before:", "Passed after:", "Evidence (20 decides):"];
  return markdownTable(hasError ? [...heads, "Runs with the error:"] : heads, rows);
}

/** GitHub fetches an image through its proxy, so there is none unless the address is the public one. */
export function chartImage(
  context: Context,
  { id, comparisons }: ChangeReport,
  base: string | undefined,
  query: Query,
): string | null {
  if (!base || base !== context.config.publicUrl) return null;
  // The proxy may keep an image for long, so its address changes with the figures.
  const v = shortHash(comparisons.map(({ after, relapsed }) => [after, relapsed])).slice(0, 8);
  return `!${markdownLink("The runs before and after", withQuery(`${base}/api/v1${changePath(id)}/chart.svg`, { ...query, v }))}`;
}

/** The overall verdict, what it is about, and what to do. */
export function overallAsMarkdown({ overall, error }: ChangeReport): string {
  return markdownDocument(
    markdownSentence(overall),
    error !== null && `The error: ${markdownCode(shorten(error, 200))}`,
    markdownText(overall.notes.join(" ")),
    overall.nextStep && `**Next:** ${markdownText(overall.nextStep)}`,
  );
}

export function changeAsMarkdown(
  context: Context,
  change: ChangeReport,
  base: string | undefined,
  view: { from?: number; to?: number; job?: string } = {},
): string {
  const { id, title, comparisons, overall } = change;
  const query = { from: toIso(view.from), to: toIso(view.to), ...frozenQueryOf(context, change) };
  const shown = shownJobOf(change, view.job);
  return markdownDocument(
    `### ${linkerFor(base)(title, changePath(id, { job: view.job, ...query }))}`,
    change.synthetic && `**${SYNTHETIC_WARNING}**`,
    overallAsMarkdown(change),
    shown && (chartImage(context, change, base, { ...query, job: shown.job }) ?? NO_CHART),
    shown && `${markdownCode(shorten(shown.job, 150))}: ${markdownText(shown.summary)}`,
    comparisons.length > 0 && verdictTable(comparisons.slice(0, MAX_JOBS)),
    comparisons.length > MAX_JOBS && `And ${plural(comparisons.length - MAX_JOBS, "more job")}.`,
    (overall.verdict === "improved" || overall.verdict === "regressed") && CAUSE_CAVEAT,
  );
}
