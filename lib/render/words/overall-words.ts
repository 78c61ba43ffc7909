import { distinct } from "@/lib/base/collections";
import { formatDate, formatPart, plural } from "@/lib/base/format";
import { shorten } from "@/lib/base/text";
import { VERDICT_OF } from "@/lib/judge/verdict/answer";
import type { LooseEnd, Share } from "@/lib/judge/verdict/judgement";
import { isTooLong } from "@/lib/judge/verdict/outlook";
import type { Tally } from "@/lib/judge/verdict/pool";
import { ANSWER_WORDS, NOT_SEEN, NOTHING_TO_FIX } from "./answer-words";
import { obstacleInWords } from "./obstacle-words";
import {
  baselineInWords,
  endedByInWords,
  gapInWords,
  judgedWithInWords,
  laterShiftInWords,
  listInWords,
  stoppedSinceInWords,
  waitInWords,
} from "./outlook-words";
import { nextStepOf } from "./overall-advice";
import {
  branchesThatAre,
  isUnsettled,
  leansWorse,
  onBranchBehind,
  showsNothing,
  type ToldVerdict,
} from "./told-verdict";

const MOST_LOOSE_ENDS = 2;

type Hits = Pick<Tally, "hits" | "runs">;

export const hitsInWords = ({ hits, runs }: Hits): string => formatPart(hits, runs);
export const hitRunsInWords = ({ hits, runs }: Hits): string => formatPart(hits, runs, "run");

export function overallInWords(told: ToldVerdict): { headline: string; summary: string; nextStep: string | null } {
  const { answer, gap, inGap, judgedWith, endedBy, earlyShiftAt, stoppedTests } = told;
  const headline = headlineOf(told);
  const alongside = judgedWith.filter((other) => !inGap.some(({ at }) => at === other.at));
  const sentences = [
    `${headline}: ${countsOf(told, headline)}.`,
    outcomeOf(told),
    unreachedOf(told),
    laterInWords(told),
    branchesOf(told),
    answer !== "came-back" && looseEndsOf(told),
    answer !== "untested" &&
      VERDICT_OF[answer] !== "regressed" &&
      stoppedTests.length > 0 &&
      stoppedSinceInWords(stoppedTests),
    beginningOf(told),
    earlyShiftAt !== null && laterShiftInWords(earlyShiftAt),
    gap && gapInWords(gap, inGap),
    answer !== "no-data" && alongside.length > 0 && judgedWithInWords(alongside),
    endedBy && endedByInWords(endedBy),
    revertsOf(told),
  ];
  return { headline, summary: sentences.filter(Boolean).join(" "), nextStep: nextStepOf(told) };
}

/** An answer has one headline, except that one which settles nothing says what the runs show so far. */
function headlineOf(told: ToldVerdict): string {
  const { subject, answer, before, after, shares } = told;
  const either = (ofError: string, ofJobs: string) => (subject ? ofError : ofJobs);
  const [gone, waiting] = [branchesThatAre(told, "gone"), branchesThatAre(told, "needs-backport", "fixing")];
  if (answer === "gone" && gone.length > 0 && waiting.length > 0) return `Gone on ${listInWords(gone)}`;
  if (answer !== "too-early" && answer !== "undecided") return ANSWER_WORDS[answer];
  if (before.hits === 0)
    return after.hits === 0 ? either(NOT_SEEN, NOTHING_TO_FIX) : either("New since the change", "New failures");
  if (leansWorse(told)) return either("Perhaps more frequent", "Perhaps worse");
  if (showsNothing(told))
    return `No sign of a change${shares.length > 1 ? ` across ${plural(shares.length, "job")}` : ""}`;
  return ANSWER_WORDS[answer];
}

function countsOf({ subject, answer, before, after, gap, shares, hasStored }: ToldVerdict, headline: string): string {
  const lead = (side: Hits) =>
    subject ? `the error was in ${hitRunsInWords(side)}` : `${hitRunsInWords(side)} failed`;
  const label = shares.some(({ isRecorded }) => isRecorded) ? " (recorded)" : "";
  const missing = (side: "before" | "after") =>
    `no run ${side} the change ${hasStored[side] ? "can be counted" : "is stored"}`;
  if (before.runs + after.runs === 0) return "no run on either side of the change can be counted";
  if (after.runs === 0 && answer === "no-data") return `${missing("after")}. Before it, ${lead(before)}${label}`;
  if (after.runs === 0) return `${lead(before)} before${label}, and no run after could have had it`;
  if (before.runs === 0) return `${missing("before")}. After it, ${lead(after)}`;
  if (answer === "no-data") return "no job has stored runs on both sides of the change";
  const jobs = distinct(shares.map(({ job }) => job)).length;
  const across = jobs > 1 && !headline.includes("across") ? `, across ${plural(jobs, "job")}` : "";
  return gap
    ? `comparing then and now, ${lead(before)} then${label} and ${hitsInWords(after)} now${across}`
    : `${lead(before)} before${label} and ${hitsInWords(after)} after${across}`;
}

/** What makes it this answer, or else what it would take to get one. */
function outcomeOf(told: ToldVerdict): string | null {
  const { subject, answer, before, after, plan, ended, comeback, replacement, silentSince } = told;
  if (answer === "untested") return "The tests that had it no longer run, so it is not shown to be fixed.";
  if (replacement)
    return `Another error has taken its place in ${hitRunsInWords(replacement)}${replacement.only ? ` of ${replacement.only.job}` : ""}, so the fix is not proven: “${shorten(told.replacementTitle ?? replacement.errorId, 200)}”.`;
  if (told.behind) {
    const { before, after, isPartial } = told.behind;
    const counts =
      before.runs > 0 ? `${hitRunsInWords(before)} before and ${hitsInWords(after)}` : hitRunsInWords(after);
    return `The branches together have improved, but ${onBranchBehind(told.behind)} it was in ${counts} after${isPartial ? ", in the jobs that have run since" : ""}.`;
  }
  if (told.doubt)
    return `Another error was in ${hitRunsInWords(told.doubt)} after, and may have taken its place: “${shorten(told.replacementTitle ?? told.doubt.errorId, 200)}”.`;
  if (comeback) {
    const again = subject
      ? `It was ${told.goneAt === null ? "rarer" : "gone"}, and was seen again`
      : "It was better, and runs failed more often again";
    return `${again} from ${formatDate(comeback.at)}: ${hitRunsInWords(comeback)} since.`;
  }
  if (!isUnsettled(told) || before.runs === 0) return null;
  if (before.hits === 0) return after.hits > 0 ? "That is too few to blame the change." : null;
  if (ended) return told.laterStretch ? null : "Later runs no longer count.";
  if (leansWorse(told) || showsNothing(told)) return null;
  if (!plan && answer === "too-early")
    return "More runs may settle it, though a late run of clean ones would not be to its credit.";
  if (!plan || isTooLong(plan.each, plan.days)) return "Waiting will not settle it.";
  const runs = plural(plan.each, `${after.runs > 0 ? "more " : ""}${subject ? "clean" : "green"} run`);
  const isMany = plan.jobs.length > 1;
  const where = isMany
    ? ` in each of ${plural(plan.jobs.length, "job")}`
    : told.shares.length > 1
      ? ` of ${plan.jobs[0]}`
      : "";
  const wait = silentSince === null ? waitInWords(plan.days, isMany ? "their" : "the job's") : "";
  return `${runs}${where} would be enough to call it${wait}.`;
}

function unreachedOf({ answer, doubt, before, after, untoldRuns }: ToldVerdict): string | null {
  if (
    doubt ||
    after.unreached === 0 ||
    answer === "replaced" ||
    answer === "no-data" ||
    untoldRuns >= before.unreached + after.unreached
  )
    return null;
  return `${plural(after.unreached, `${after.runs > 0 ? "other " : ""}run`)} after never got there, and ${after.unreached === 1 ? "does" : "do"} not count.`;
}

/** What came next, which the change gets neither credit nor blame for. */
function laterInWords({ subject, answer, laterStretch, endedBy }: ToldVerdict): string | null {
  if (!laterStretch || VERDICT_OF[answer] === "improved" || answer === "came-back" || answer === "replaced")
    return null;
  const since = `from ${formatDate(laterStretch.at)}: ${subject ? `the error was in ${hitRunsInWords(laterStretch)}` : `${hitRunsInWords(laterStretch)} failed`} since`;
  if (laterStretch.verdict === "improved") return `It got better only later, ${since}.`;
  if (laterStretch.verdict === "regressed") return `It got worse only later, ${since}.`;
  return endedBy || laterStretch.verdict === "no-data" ? null : `Later runs do not count, ${since}.`;
}

function branchesOf({ branches, answer }: ToldVerdict): string | null {
  if (
    VERDICT_OF[answer] === "not-improved" ||
    VERDICT_OF[answer] === "regressed" ||
    !branches.some(({ hasFix }) => hasFix)
  )
    return null;
  const clauses = branches.flatMap(({ branch, state, before }) => {
    const had = before.runs > 0 ? `, where it was in ${hitRunsInWords(before)}` : "";
    if (state === "needs-backport") return `needs a backport to ${branch}${had}`;
    return state === "fixing" ? `has not merged on ${branch} yet${had}` : [];
  });
  return clauses.length > 0
    ? `The fix ${clauses.slice(0, 3).join("; and ")}${clauses.length > 3 ? `; and so on for ${clauses.length - 3} more` : ""}.`
    : null;
}

/** Those that do not end the runs of every job, and so are not told already. */
function revertsOf({ reverts, endedBy }: ToldVerdict): string | null {
  const clauses = reverts
    .filter(({ id }) => id !== endedBy?.id)
    .map(({ branch, pull, at }) => `${branch ? `on ${branch} ` : ""}by #${pull} on ${formatDate(at)}`);
  return clauses.length > 0 ? `It was reverted ${listInWords(clauses)}.` : null;
}

function beginningOf({ shift, before, branches }: ToldVerdict): string | null {
  if (!shift?.began || before.hits === 0) return null;
  const names = distinct(branches.flatMap(({ branch, before }) => (before.hits > 0 ? (branch ?? []) : [])));
  const what = before.hits === before.runs ? "It was a breakage that began" : "It began";
  return `${what} on ${formatDate(shift.at)}${names.length > 1 ? `, and was seen on ${listInWords(names)}` : ""}.`;
}

function looseEndsOf({ looseEnds, shares }: ToldVerdict): string | null {
  const nameOf = ({ job, branch }: Share) =>
    shares.filter((other) => other.job === job).length > 1 ? `${job} on ${branch}` : job;
  const passes = ({ hits, runs }: Hits) => hitsInWords({ hits: runs - hits, runs });
  function clauseOf(end: LooseEnd): string {
    if (end.kind === "backport")
      return `the backport to ${end.branch} is not judged, as ${end.obstacle ? obstacleInWords(end.obstacle).reason : "none of its stored jobs runs on that branch"}`;
    if (end.kind === "other-job")
      return `${end.job}, which is not judged, has had the error in ${plural(end.hits, "run")} since`;
    const { before, after } = end.share;
    const said = {
      worse: `got worse: ${passes(after)} passed after, ${passes(before)} before`,
      relapsed: "has relapsed",
      "not-run-since": `had the error too, and has no run with the change ${after.unreached > 0 ? "that got there" : "yet"}`,
      "only-after": `has the error in ${hitRunsInWords(after)} after, with none before to compare`,
      "as-ever": `has the error in ${hitRunsInWords(after)} after, ${before.hits > 0 ? "as often as ever" : "and had it in none before"}`,
    };
    return `${nameOf(end.share)} ${said[end.kind]}`;
  }
  const rest = looseEnds.length - MOST_LOOSE_ENDS;
  return looseEnds.length === 0
    ? null
    : `But ${looseEnds.slice(0, MOST_LOOSE_ENDS).map(clauseOf).join("; and ")}${rest > 0 ? `; and ${rest} more like that` : ""}.`;
}

/** How the runs were chosen, where a reader would not expect it. */
export function overallNotes({
  shift,
  before,
  baselineSources,
  displacedBaseline,
  untoldRuns,
  outageRuns,
}: ToldVerdict): string[] {
  return [
    shift && `The error's rate last shifted on ${formatDate(shift.at)}, so the runs before are counted from then.`,
    baselineSources.length > 0 && baselineInWords(baselineSources.join(" and ")),
    displacedBaseline !== null &&
      `The recorded baseline of ${plural(displacedBaseline, "run")} is not used, since some runs from before are stored. Import the rest.`,
    untoldRuns > 0
      ? `The error's counts leave out ${plural(untoldRuns, "run")} imported without tests, which cannot show it.`
      : before.unreached > 0 &&
        `The error's counts leave out ${plural(before.unreached, "run")} before that never got there.`,
    outageRuns > 0 && `A declared outage leaves out ${plural(outageRuns, "run")}.`,
  ].filter((note) => typeof note === "string");
}

export const EARLIER_RULES = "This link was copied under earlier rules.";

/** For a link that was frozen under earlier rules: which of today's bear on its runs. `null` if none does. */
export function newRulesInWords({
  subject,
  answer,
  before,
  after,
  untoldRuns,
  behind,
  laterStretch,
  shift,
  branches,
  shares,
}: ToldVerdict): string | null {
  const rules = [
    before.unreached + after.unreached > untoldRuns && "a run that could not have had the error does not count",
    answer === "replaced" && "a fix is not proven if another error takes the place of its own",
    behind && "a fix gets no credit on one branch for what it did on another",
    answer === "came-back" && "what comes back is not improved",
    laterStretch &&
      (VERDICT_OF[answer] === "inconclusive" || answer === "unchanged" || answer === "still-happening") &&
      "a change gets no credit or blame for a later shift",
    subject &&
      (branches.length > 1 || (shift && shares.length > 1)) &&
      "an error is followed in every job and branch that has it",
  ].filter((rule) => typeof rule === "string");
  return rules.length > 0
    ? `${EARLIER_RULES} It keeps its runs, but today's rules judge them differently: ${rules.join("; and ")}.`
    : null;
}
