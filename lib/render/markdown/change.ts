import { plural } from "@/lib/base/format";
import { shortHash } from "@/lib/base/hash";
import { shorten } from "@/lib/base/text";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { ChangeReport } from "@/lib/contracts/changes";
import { changePath, withQuery, type Query } from "@/lib/contracts/links";
import { CAUSE_CAVEAT } from "../words/verdict-words";
import { shownJobOf } from "@/lib/reports/change/change-view";
import { STATE_NAMES } from "../words/board-words";
import {
  addNothingInWords,
  beforeInWords,
  branchCountsInWords,
  hitsOfJob,
  jobsByBranch,
  rateInWords,
} from "../words/change-words";
import {
  linkerFor,
  markdownCode,
  markdownDocument,
  markdownLink,
  markdownSentence,
  markdownTable,
  markdownText,
  warningsOf,
} from "./markdown";

const MAX_JOBS = 40;
const NO_CHART =
  "<sub>There is no chart, since GitHub can fetch one only from a public address. Set publicUrl in the config.</sub>";

/** The query of a link that goes on showing this report, whatever is stored or declared later. */
export const frozenQueryOf = (context: Context, { asOf, frozen }: ChangeReport): Query => ({
  frozen,
  asOf: asOf ?? toIso(context.now),
});

/** The jobs that the verdict rests on, with their figures, and each branch where there are several. */
export function verdictTable(change: ChangeReport, most: number): string {
  const { branches, others } = jobsByBranch(change);
  const hasError = change.error !== null;
  const counted = branches.flatMap(({ jobs }) => jobs);
  const listed = counted.length > 0 ? counted : others;
  const isOnSeveral = branches.length > 1;
  const rows = listed.slice(0, most).map((comparison) => {
    const { job, branch, after, obstacle, summary } = comparison;
    const name = shorten(job, 150) + (isOnSeveral && branch ? ` on ${shorten(branch, 50)}` : "");
    const figures = [
      ...(hasError ? [hitsOfJob(change, comparison)] : []),
      beforeInWords(comparison),
      rateInWords(after),
    ];
    return [name, ...(obstacle ? [summary] : figures)].map(markdownText);
  });
  const states = branches
    .slice(0, most)
    .flatMap((own) =>
      isOnSeveral && own.state
        ? `- ${markdownText(`On ${shorten(own.branch ?? "no branch", 50)}:`)} **${STATE_NAMES[own.state]}.** ${markdownText(branchCountsInWords(own, hasError))}`
        : [],
    );
  const rest = change.comparisons.length - rows.length;
  return markdownDocument(
    states.join("\n"),
    rows.length > 0 &&
      markdownTable(["Job", ...(hasError ? ["Runs with the error:"] : []), "Passed before:", "Passed after:"], rows),
    rest > 0 && `And ${plural(rest, "more job")}${listed.length > most ? "" : `, which ${addNothingInWords(rest)}`}.`,
  );
}

/** GitHub fetches an image through its proxy, so there is none unless the address is the public one. */
export function chartImage(
  context: Context,
  { id, overall, comparisons }: ChangeReport,
  base: string | undefined,
  query: Query,
): string | null {
  if (!base || base !== context.config.publicUrl) return null;
  // The proxy may keep an image for long, so its address changes with the figures.
  const v = shortHash([overall.headline, overall.after, comparisons.map(({ after }) => after)]).slice(0, 8);
  return `!${markdownLink("The runs before and after", withQuery(`${base}/api/v1${changePath(id)}/chart.svg`, { ...query, v }))}`;
}

/** The overall verdict, what it is about, and what to do. */
export function overallAsMarkdown({ overall, errorTitle: error }: ChangeReport): string {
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
  view: { from?: number; to?: number; job?: string; branch?: string } = {},
): string {
  const { id, title, comparisons, overall } = change;
  const query = { from: toIso(view.from), to: toIso(view.to), ...frozenQueryOf(context, change) };
  const shown = shownJobOf(change, view.job, view.branch);
  const branch = comparisons.filter(({ job }) => job === shown?.job).length > 1 ? shown?.branch : undefined;
  return markdownDocument(
    `### ${linkerFor(base)(title, changePath(id, { job: view.job, branch: view.branch, ...query }))}`,
    warningsOf(change),
    overallAsMarkdown(change),
    shown && (chartImage(context, change, base, { ...query, job: shown.job, branch }) ?? NO_CHART),
    verdictTable(change, MAX_JOBS),
    (overall.verdict === "improved" || overall.verdict === "regressed") && CAUSE_CAVEAT,
  );
}
