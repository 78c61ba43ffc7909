import { formatPercent } from "@/lib/base/format";
import type { ChangeReport } from "@/lib/contracts/changes";
import type { Answer } from "@/lib/judge/verdict/answer";
import type { Verdict } from "@/lib/stats/thresholds";

export const ANSWER_WORDS: Record<Answer, string> = {
  gone: "Gone",
  rarer: "Rarer",
  better: "Better",
  "came-back": "Came back",
  replaced: "Replaced",
  "still-happening": "Still happening",
  unchanged: "Unchanged",
  "more-frequent": "More frequent",
  worse: "Worse",
  untested: "No longer tested",
  "too-early": "Too early to tell",
  undecided: "Undecided",
  "no-data": "No data",
};

/** The headlines, for an error and for a job, where nothing failed on either side. */
export const [NOT_SEEN, NOTHING_TO_FIX] = ["Not seen", "Nothing to fix"];

/** Some headlines say more than their verdict: nothing to fix is neither good nor bad, and a relapse is bad. */
export function markOfVerdict(verdict: Verdict, headline: string): Verdict {
  if (headline === NOT_SEEN || headline === NOTHING_TO_FIX) return "no-data";
  return headline === ANSWER_WORDS["came-back"] ? "regressed" : verdict;
}

/** A headline about an error, as it reads where no counts follow to say what it is about. */
function ofTheError(headline: string): string {
  const verbs: [RegExp, string][] = [
    [/^(Gone|Rarer|(Perhaps m|M)ore frequent|Still happening|New since|No longer tested)/, "is "],
    [/^Replaced/, "was "],
    [/^Came back/, ""],
  ];
  if (headline === NOT_SEEN) return "The error is not seen, before or after";
  const verb = verbs.find(([start]) => start.test(headline))?.[1];
  return verb === undefined ? headline : `The error ${verb}${headline[0]!.toLowerCase()}${headline.slice(1)}`;
}

export const sentencesOf = (summary: string): string[] => summary.split(/(?<=\.) (?=[\dA-Z“])/);

/** Pass rates are quoted only for one job whose verdict stands, since rates summed over jobs can mislead. */
function passRatesInWords({ overall, comparisons }: Pick<ChangeReport, "overall" | "comparisons">): string {
  const compared = comparisons.filter(
    ({ counts, before, after }) => counts && before.rate !== null && after.rate !== null,
  );
  const isDecided = overall.verdict === "improved" || overall.verdict === "regressed";
  if (!isDecided || compared.length !== 1) return "";
  const { before, after, gap } = compared[0]!;
  const [earlier, later] = gap ? ["then", "now"] : ["before", "after"];
  return ` The job passed ${formatPercent(before.rate!)} ${earlier}, and ${formatPercent(after.rate!)} ${later}.`;
}

/** Divides a change's verdict for a page that shows its counts as figures: `headline` and `detail` make the answer, and
 * `caveats` is the rest of the summary. Where there is nothing to compare, the answer says why and `hasCounts` is false. */
export function answerOf(change: Pick<ChangeReport, "overall" | "comparisons">) {
  const { subject, verdict, headline, summary, before, after } = change.overall;
  const [first = "", ...rest] = sentencesOf(summary);
  const caveats = rest.join(" ");
  if (verdict === "no-data" || before.runs === 0 || after.runs === 0)
    return { headline, detail: first.slice(headline.length), caveats, hasCounts: false };
  const whole = subject === "error" ? ofTheError(headline) : headline;
  // While it is too early to tell, what it would take is the answer.
  const [outlook, ...others] = rest;
  if (headline === ANSWER_WORDS["too-early"] && outlook?.includes("would be enough"))
    return { headline: `${whole}.`, detail: ` ${outlook}`, caveats: others.join(" "), hasCounts: true };
  return { headline: `${whole}.`, detail: passRatesInWords(change), caveats, hasCounts: true };
}
