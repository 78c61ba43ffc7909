import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { ErrorDetail, ErrorReport } from "@/lib/contracts/errors";
import { errorSummary } from "../words/cost-words";
import { formatCount, formatDate, plural } from "@/lib/base/format";
import { errorPath, jobPath, withQuery, type Query } from "@/lib/contracts/links";
import { linkerFor, markdownDocument, markdownLink, markdownTable, markdownText, SYNTHETIC_WARNING } from "./markdown";
import { INCOMPLETE_WARNING } from "../words/shared-words";
import { oneLine, shorten } from "@/lib/base/text";
import { toIso } from "@/lib/base/time";

const LISTED = 10;
/** GitHub refuses an address of about 8,000 characters. */
const MAX_ISSUE_URL = 6000;

/** A link's query that keeps showing what its author saw. */
export const pinned = (context: Context, { from, to, asOf = context.now }: Range): Query => ({
  from: toIso(from),
  to: toIso(to),
  asOf: toIso(asOf),
});

export function errorTable(errors: readonly ErrorReport[], base: string | undefined, scope: Query): string {
  return markdownTable(
    ["Error", "Failed runs:", "CI hours:", "Since", "Issue"],
    errors.map(({ id, title, failedRuns, hours, firstSeen, issue }) => [
      linkerFor(base)(shorten(title, 160), errorPath(id, scope)),
      formatCount(failedRuns),
      hours === 0 && failedRuns > 0 ? "unknown" : hours.toFixed(1),
      formatDate(firstSeen),
      issue ? markdownLink("yes", issue) : "none",
    ]),
  );
}

export function errorAsMarkdown(
  context: Context,
  error: ErrorDetail,
  base: string | undefined,
  query: Range & { job?: string },
): string {
  const link = linkerFor(base);
  return markdownDocument(
    `### ${link(error.title, errorPath(error.id, { job: query.job, ...pinned(context, query) }))}`,
    error.synthetic && `**${SYNTHETIC_WARNING}**`,
    !error.complete && `**${INCOMPLETE_WARNING}**`,
    markdownText(errorSummary(error)) + (error.issue ? ` ${markdownLink("Its issue", error.issue)}.` : ""),
    markdownTable(
      ["Job", "Runs hit:"],
      error.byJob
        .slice(0, LISTED)
        .map(({ job, hit, runs }) => [link(job, jobPath(job)), `${formatCount(hit)} of ${formatCount(runs)}`]),
    ),
    error.byJob.length > LISTED && `And ${plural(error.byJob.length - LISTED, "more job")}.`,
  );
}

/** The address of a new issue, filled in under the headings of Kubernetes's template for a flaking test. */
export function flakeIssueUrl(form: string, error: ErrorDetail, logs: readonly string[], base: string | undefined) {
  const { id, title, byJob, tests, samples } = error;
  function withSize(items: number, characters: number): string {
    const list = (lines: string[]) =>
      lines
        .slice(0, items)
        .map((line) => `- ${line}`)
        .join("\n");
    // Indented, the text is code whatever it holds, and no line of it starts with a slash.
    const sample = shorten(samples[0]?.message ?? "", characters)
      .replaceAll("@", "@\u200b")
      .replace(/^/gm, "    ");
    const body = markdownDocument(
      "**Which jobs are flaking?**",
      list(
        byJob.map(
          ({ job, hit, runs }) => `${markdownText(shorten(job, characters))}: ${hit} of ${plural(runs, "run")}`,
        ),
      ),
      "**Which tests are flaking?**",
      list(tests.map(({ name }) => markdownText(shorten(name, characters)))) || "None: it fails outside any test.",
      "**Since when has it been flaking?**",
      markdownText(errorSummary(error)),
      "**Reason for failure**",
      sample,
      "**Anything else we need to know?**",
      list([
        ...(base ? [markdownLink("Every run, in flakeproof", base + errorPath(id))] : []),
        ...logs.map((url) => markdownLink("A failed run", url)),
      ]),
    );
    return withQuery(form, { title: `[Flaking test] ${shorten(oneLine(title), Math.min(120, characters))}`, body });
  }
  const sizes = [withSize(5, 1500), withSize(3, 600), withSize(2, 200), withSize(1, 60)];
  return sizes.find((url) => url.length <= MAX_ISSUE_URL) ?? form;
}
