import { formatCount, formatDate, plural } from "@/lib/base/format";
import { total, type Counts } from "@/lib/stats/counts";
import type { Verdict } from "@/lib/stats/thresholds";
import { flatteryInWords } from "../failure/stopped-tests";
import {
  endedByInWords,
  gapInWords,
  isTooLong,
  judgedWithInWords,
  laterShiftInWords,
  waitInWords,
} from "./outlook-words";
import { CLEAR_LEAN, isUndecided } from "./verdict-words";

type Named = { title: string; at: number };

/** All that the words for a change's overall verdict depend on. A failed run here is a hit. */
export interface Standing {
  subject: "error" | "jobs";
  verdict: Verdict;
  evidence: { improved: number; regressed: number };
  before: Counts;
  after: Counts;
  /** How many jobs add to the counts. */
  jobs: number;
  recorded: boolean;
  /** The clean runs that would make it improved, in each of so many jobs. */
  plan: { each: number; jobs: string[]; days: number | null } | null;
  gap: { from: number; to: number } | null;
  inGap: Named[];
  judgedWith: Named[];
  endedBy: Named | null;
  /** No later run can count. */
  ended: boolean;
  /** The PR is not merged, and one of its jobs does or does not run on it. */
  open: "runs-on-pull" | "no-runs-on-pull" | null;
  /** The newest stored run, if all the jobs have been silent since. */
  silentSince: number | null;
  /** When the hits came back after the verdict was decided. */
  returnedAt: number | null;
  /** One more hit would leave it undecided. */
  fragile: boolean;
  /** The error's tests no longer run, so its absence proves nothing. */
  testsStopped: boolean;
  /** Tests that had hits before and no longer run, though others that had some still do. */
  flattering: { name: string; since: number }[];
  /** The runs after that failed without the error. */
  otherFailures: number;
  /** Without the PR's own runs, which may be of its drafts, there is no regression. */
  restsOnOwnPull: boolean;
  /** Where the rate of hits shifted among the runs after, if it is decided on runs past that. */
  laterShiftAt: number | null;
  /** Its author can add an error or a baseline to it. */
  editable: boolean;
}

export function overallInWords(standing: Standing): { headline: string; summary: string; nextStep: string | null } {
  const { gap, inGap, judgedWith, endedBy, verdict } = standing;
  const headline = headlineOf(standing);
  const alongside = judgedWith.filter((other) => !inGap.some(({ at }) => at === other.at));
  const sentences = [
    `${headline}: ${countsOf(standing)}.`,
    sequelOf(standing),
    !standing.testsStopped && standing.flattering.length > 0 && flatteryInWords(standing.flattering),
    standing.laterShiftAt !== null && laterShiftInWords(standing.laterShiftAt),
    gap && gapInWords(gap, inGap),
    verdict !== "no-data" && alongside.length > 0 && judgedWithInWords(alongside),
    endedBy && endedByInWords(endedBy),
  ];
  return { headline, summary: sentences.filter(Boolean).join(" "), nextStep: nextStepOf(standing) };
}

const leansWorse = ({ evidence }: Standing) => evidence.regressed >= Math.max(CLEAR_LEAN, evidence.improved);

/** The jobs go on as they were, so a count of the greens that would prove a fix is beside the point. */
const showsNothing = ({ subject, verdict, evidence }: Standing) =>
  subject === "jobs" && verdict !== "no-data" && evidence.improved < 1;

function headlineOf(standing: Standing): string {
  const { subject, verdict, before, after, jobs, plan, ended } = standing;
  const either = (ofError: string, ofJobs: string) => (subject === "error" ? ofError : ofJobs);
  if (standing.testsStopped) return "No longer tested";
  if (standing.returnedAt !== null) return either("Came back", "Relapsed");
  if (verdict === "no-data") return "No data";
  if (verdict === "improved") return either(after.failed === 0 ? "Gone" : "Rarer", "Better");
  if (verdict === "regressed") return either("More frequent", "Worse");
  if (before.failed === 0)
    return after.failed === 0 ? either("Not seen", "Nothing to fix") : either("New since the change", "New failures");
  if (subject === "error" && (verdict === "not-improved" || leansWorse(standing))) return "Still happening";
  if (leansWorse(standing)) return "Perhaps worse";
  if (showsNothing(standing)) return `No sign of a change${jobs > 1 ? ` across ${plural(jobs, "job")}` : ""}`;
  return ended || isTooLong(plan?.each ?? null, plan?.days ?? null) ? "Undecided" : "Too early to tell";
}

function countsOf(standing: Standing): string {
  const { subject, before, after, recorded, gap, jobs } = standing;
  const share = (side: Counts) => `${formatCount(side.failed)} of ${formatCount(total(side))}`;
  const lead = (side: Counts) => {
    const runs = `${formatCount(side.failed)} of ${plural(total(side), "run")}`;
    return subject === "error" ? `the error was in ${runs}` : `${runs} failed`;
  };
  const label = recorded ? " (recorded)" : "";
  if (total(before) + total(after) === 0) return "no run of its jobs is stored on either side of the change";
  if (total(after) === 0) return `no run after the change is stored. Before it, ${lead(before)}${label}`;
  if (total(before) === 0) return `no run before the change is stored. After it, ${lead(after)}`;
  if (standing.verdict === "no-data") return "no job has stored runs on both sides of the change";
  const across = jobs > 1 && !headlineOf(standing).includes("across") ? `, across ${plural(jobs, "job")}` : "";
  return gap
    ? `comparing then and now, ${lead(before)} then${label} and ${share(after)} now${across}`
    : `${lead(before)} before${label} and ${share(after)} after${across}`;
}

function sequelOf(standing: Standing): string | null {
  const { subject, verdict, before, after, plan, ended, returnedAt, silentSince } = standing;
  if (standing.testsStopped) return "But the tests that had it have stopped running, so it is not shown to be fixed.";
  if (returnedAt !== null)
    return `${subject === "error" ? "It was seen again" : "They failed more often again"} from ${formatDate(returnedAt)}.`;
  if (!isUndecided(verdict) || total(before) === 0) return null;
  if (before.failed === 0) return after.failed > 0 ? "That is too few to blame the change." : null;
  if (ended) return "Later runs no longer count.";
  if (leansWorse(standing) || showsNothing(standing)) return null;
  if (!plan || isTooLong(plan.each, plan.days)) return "Waiting will not settle it.";
  const runs = plural(plan.each, `${total(after) > 0 ? "more " : ""}${subject === "error" ? "clean" : "green"} run`);
  const isMany = plan.jobs.length > 1;
  const where = isMany
    ? ` in each of ${plural(plan.jobs.length, "job")}`
    : standing.jobs > 1
      ? ` of ${plan.jobs[0]}`
      : "";
  const wait = silentSince === null ? waitInWords(plan.days, isMany ? "their" : "the job's") : "";
  return `${runs}${where} would be enough to call it${wait}.`;
}

function nextStepOf(standing: Standing): string | null {
  const { subject, verdict, before, after, open, ended } = standing;
  if (standing.testsStopped || (verdict === "improved" && standing.flattering.length > 0))
    return "Run those tests again, and keep the issue open until then.";
  if (standing.returnedAt !== null) return "Find what changed when it came back.";
  if (verdict === "regressed") {
    if (standing.restsOnOwnPull)
      return "Look at the errors: this rests on the PR's own runs, which may be of earlier revisions.";
    if (ended && open) return null;
    const then = open
      ? " before merging"
      : standing.gap || ended || standing.laterShiftAt
        ? ""
        : ", and consider a revert";
    return `Look at the runs that ${subject === "error" ? "have the error" : "failed"} since${then}.`;
  }
  if (verdict === "improved") return stepAfterImproving(standing);
  if (total(before) === 0 || (verdict === "no-data" && total(after) > 0 && !standing.plan))
    return `Import older runs${standing.editable ? ", or record a baseline for the change" : ""}.`;
  if (before.failed === 0) {
    if (after.failed > 0) return "Look at the runs that failed since.";
    return subject === "error" && standing.editable
      ? "Check that the change's error is in the words of a failure."
      : null;
  }
  if (verdict === "not-improved" || leansWorse(standing))
    return after.failed > 0 ? "Keep the issue open, and look at the failures that remain." : null;
  return stepWhileUndecided(standing);
}

function stepAfterImproving({ subject, after, open, ended, fragile, otherFailures }: Standing): string | null {
  if (open) return ended ? null : "The runs support merging it. Watching goes on afterwards.";
  if (fragile && !ended) return "Keep the fix. Wait for a few more runs before closing the issue.";
  if (after.failed > 0) return "Keep the fix, and look at the failures that remain.";
  return subject === "error" && otherFailures > 0
    ? `Close its issue. ${plural(otherFailures, "run")} since failed with other errors.`
    : "Close the issue.";
}

function stepWhileUndecided(standing: Standing): string | null {
  const { subject, plan, open, ended, silentSince, editable } = standing;
  if (ended || showsNothing(standing) || !plan || isTooLong(plan.each, plan.days))
    return subject === "jobs" && editable
      ? "If it was meant to remove one error, name that as the change's error."
      : null;
  if (open === "runs-on-pull") return "Rerun the job on the PR.";
  if (open) return "Wait for the merge: its jobs do not run on PRs.";
  return silentSince === null
    ? "Wait for more runs."
    : `Sync or import newer runs: the newest that is stored is from ${formatDate(silentSince)}.`;
}
