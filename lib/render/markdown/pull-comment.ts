import { formatTime, plural } from "@/lib/base/format";
import { shortHash } from "@/lib/base/hash";
import { shorten } from "@/lib/base/text";
import type { Context } from "@/lib/config/context";
import { changePath, errorPath, pullPath } from "@/lib/contracts/links";
import type { PullAttempt, PullJob, PullReport, PullResult } from "@/lib/contracts/pulls";
import { shownJobOf } from "@/lib/reports/change/change-view";
import { isOver, needsSomething } from "@/lib/reports/pull/pull-summary";
import { leadingChange, rerunCommandsFor } from "@/lib/reports/pull/pull-verdicts";
import { CAUSE_WORDS, elsewhereInWords } from "../words/blame-words";
import { legInWords } from "../words/leg-words";
import { OUTCOME_WORDS } from "../words/run-words";
import { CAUSE_CAVEAT } from "../words/verdict-words";
import { chartImage, frozenQueryOf, overallAsMarkdown, verdictTable } from "./change";
import { newsAsMarkdown, type ErrorNews } from "./error-news";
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
import { withStaticLinks } from "./static-links";

export const COMMENT_MARKER = "<!-- flakeproof -->";

/** GitHub's stated limit, in characters. Staying within it in bytes satisfies every reading of it. */
const MAX_BYTES = 65_536;
/** Tried in turn, until the comment fits. */
const ROW_LIMITS = [20, 10, 3, 1];
const ERRORS_PER_FAILURE = 3;
const MAX_URL = 500;

const text = (said: string, length = 150) => markdownText(shorten(said, length));
const command = (typed: string) => markdownCode(shorten(typed, 200));
const linkOut = (said: string, url: string | null) => markdownLink(said, url && url.length <= MAX_URL ? url : null);
const openResults = ({ jobs }: PullReport) =>
  jobs.flatMap((job) => job.results.filter(needsSomething).map((result) => ({ job, result })));

export function hasSomethingToSay(report: PullReport): boolean {
  const hasVerdict = leadingChange(report)?.comparisons.some(({ after }) => after.rate !== null) ?? false;
  return hasVerdict || openResults(report).length > 0;
}

/** The comment says to wait for what is broken for everyone, so it is outdated when that ends. */
export const waitsForOthers = (report: PullReport): boolean =>
  openResults(report).some(
    ({ result }) =>
      result.advice !== "rerun" && result.run.diagnosis?.errors.some(({ cause }) => cause === "broken-for-everyone"),
  );

/** Changes when the comment would say something new, and not when only a count in its evidence has grown. */
export function conclusionsOf(report: PullReport): string {
  const lead = leadingChange(report);
  return shortHash([
    isOver(report),
    report.jobs.map(({ job, results }) => [
      job,
      results.map(({ adviceText, run }) => [
        adviceText,
        run.buildId,
        run.diagnosis?.cause,
        run.diagnosis?.errors[0]?.onset?.pull,
      ]),
    ]),
    lead && [
      lead.overall.headline,
      lead.overall.after,
      lead.overall.nextStep,
      rerunCommandsFor(lead, report.jobs),
      lead.overall.branches.map(({ branch, state }) => [branch, state]),
    ],
  ]);
}

/** The comment: the answer in a line, a small table, folded details and a link back. `relapses` go before all else. */
export function pullAsMarkdown(
  context: Context,
  report: PullReport,
  base: string | undefined,
  relapses: readonly ErrorNews[] = [],
): string {
  const sizes = ROW_LIMITS.map((rows) => () => withStaticLinks(context, render(context, report, base, rows, relapses)));
  return (sizes.find((make) => Buffer.byteLength(make()) <= MAX_BYTES) ?? sizes.at(-1)!)();
}

function render(
  context: Context,
  report: PullReport,
  base: string | undefined,
  rows: number,
  relapses: readonly ErrorNews[],
): string {
  const { repo, number, asOf, change } = report;
  const lead = leadingChange(report);
  // The bot's own comment names no time, or it would differ, and be edited, whenever it was made again.
  const pasted = asOf === null ? undefined : frozenQueryOf(context, change);
  const frozen = pasted ?? (lead ? { frozen: change.frozen } : {});
  const open = openResults(report);
  const failures = report.jobs.flatMap(({ attempts }) => attempts.filter(({ diagnosis }) => diagnosis));
  const link = linkerFor(base);
  const rest = (all: readonly unknown[], noun: string) =>
    all.length > rows && `And ${plural(all.length - rows, `more ${noun}`)}.`;
  const answer = markdownDocument(
    ...relapses.slice(0, rows).map((relapse) => newsAsMarkdown(relapse, base)),
    lead
      ? [overallAsMarkdown(lead), ...rerunCommandsFor(lead, report.jobs).slice(0, rows).map(command)].join(" ")
      : markdownSentence(report),
  );
  return markdownDocument(
    `${COMMENT_MARKER}\n${answer}`,
    warningsOf(report),
    ...(lead
      ? [
          verdictTable(lead, rows),
          lead.comparisons.length > 0 && chartImage(context, change, base, { ...frozen, job: shownJobOf(change)?.job }),
          open.length > 0 && markdownSentence(report),
        ]
      : []),
    open.length > 0 && markdownTable(["Job", "Is it this PR?", "What to do"], open.slice(0, rows).map(jobRow)),
    rest(open, "job"),
    ...(failures.length > 0
      ? [
          `<details><summary>${plural(failures.length, "failed run")} on this PR</summary>`,
          failures
            .slice(0, rows)
            .map((failure) => failureItem(failure, link))
            .join("\n"),
          rest(failures, "failed run"),
          "</details>",
        ]
      : []),
    `<sub>${[
      base ? link("Every run, in flakeproof", pullPath(repo, number, pasted)) : "From flakeproof",
      base && link("Before and after, for each job", changePath(change.id, frozen)),
      lead && CAUSE_CAVEAT,
    ]
      .filter(Boolean)
      .join(" · ")}</sub>`,
  );
}

function jobRow({ job: { job }, result }: { job: PullJob; result: PullResult }): string[] {
  const { advice, adviceText, rerunCommand, run } = result;
  const { diagnosis, outcome, url } = run;
  const notes = [legInWords(run), result.required === false && "optional"].filter(Boolean).join(", ");
  return [
    linkOut(shorten(job, 150), url) + (notes && ` (${text(notes)})`),
    diagnosis ? causeCell(diagnosis) : OUTCOME_WORDS[outcome],
    markdownText(adviceText) + (advice === "rerun" && rerunCommand ? ` ${command(rerunCommand)}` : ""),
  ];
}

/** The error that decided the cause is quoted, so that the author need not unfold anything to act on it. */
function causeCell({ cause, evidence, errors: [worst] }: NonNullable<PullAttempt["diagnosis"]>): string {
  const quoted = worst ? ` ${markdownCode(shorten(worst.title, 200))}.` : "";
  return `**${CAUSE_WORDS[cause]}.**${quoted} ${markdownText(evidence)}`;
}

function failureItem({ job, at, head, url, diagnosis }: PullAttempt, link: ReturnType<typeof linkerFor>): string {
  const { cause, errors, moreErrors } = diagnosis!;
  const unlisted = Math.max(0, errors.length - ERRORS_PER_FAILURE) + moreErrors;
  const revision = head ? ` on ${markdownCode(head.slice(0, 8))}` : "";
  return [
    `- Job ${text(job)}${revision}, ${linkOut(formatTime(at), url)}: **${CAUSE_WORDS[cause]}**`,
    ...errors.slice(0, ERRORS_PER_FAILURE).map(({ id, title, elsewhere, issue, ...error }) => {
      const seen = elsewhereInWords(elsewhere);
      // By this host, a link leaves no mention on the issue.
      const itsIssue = issue
        ? `, ${linkOut("its issue", issue.replace("//github.com/", "//redirect.github.com/"))}`
        : "";
      return `  - ${error.cause === cause ? "Error" : CAUSE_WORDS[error.cause]}: ${link(shorten(title, 200), errorPath(id))} (${seen}${itsIssue})`;
    }),
    ...(unlisted > 0 ? [`  - And ${plural(unlisted, "more error")}`] : []),
  ].join("\n");
}
