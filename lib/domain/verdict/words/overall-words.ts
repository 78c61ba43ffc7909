import { formatCount, formatDate, plural } from "@/lib/base/format";
import { total, type Counts } from "@/lib/stats/counts";
import { flatteryInWords } from "../../failure/stopped-tests";
import {
  endedByInWords,
  gapInWords,
  isTooLong,
  judgedWithInWords,
  laterShiftInWords,
  waitInWords,
} from "./outlook-words";
import { nextStepOf } from "./overall-advice";
import { leansWorse, showsNothing, type Standing } from "./standing";
import { isUndecided } from "./verdict-words";

const MOST_LOOSE_ENDS = 2;

export function overallInWords(standing: Standing): { headline: string; summary: string; nextStep: string | null } {
  const { gap, inGap, judgedWith, endedBy, verdict } = standing;
  const headline = headlineOf(standing);
  const alongside = judgedWith.filter((other) => !inGap.some(({ at }) => at === other.at));
  const sentences = [
    `${headline}: ${countsOf(standing)}.`,
    sequelOf(standing),
    standing.returnedAt === null && looseEndsInWords(standing.looseEnds),
    !standing.testsStopped && standing.flattering.length > 0 && flatteryInWords(standing.flattering),
    standing.laterShiftAt !== null && laterShiftInWords(standing.laterShiftAt),
    gap && gapInWords(gap, inGap),
    verdict !== "no-data" && alongside.length > 0 && judgedWithInWords(alongside),
    endedBy && endedByInWords(endedBy),
  ];
  return { headline, summary: sentences.filter(Boolean).join(" "), nextStep: nextStepOf(standing) };
}

function looseEndsInWords(ends: readonly string[]): string | null {
  const rest = ends.length - MOST_LOOSE_ENDS;
  return ends.length === 0
    ? null
    : `But ${ends.slice(0, MOST_LOOSE_ENDS).join("; and ")}${rest > 0 ? `; and ${rest} more like that` : ""}.`;
}

function headlineOf(standing: Standing): string {
  const { subject, verdict, before, after, jobs, plan, ended } = standing;
  const either = (ofError: string, ofJobs: string) => (subject === "error" ? ofError : ofJobs);
  if (standing.testsStopped) return "No longer tested";
  if (standing.returnedAt !== null) return either("Came back", "Relapsed");
  if (verdict === "no-data") return "No data";
  if (standing.recoveredAt !== null) return "Not fixed by this change";
  if (verdict === "improved") return either(standing.hitsAfter === 0 ? "Gone" : "Rarer", "Better");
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
  const missing = (side: "before" | "after") => {
    const whose =
      standing.isOfSomeJobs && before.failed + after.failed > 0 && subject === "error"
        ? ", in the jobs that had the error"
        : "";
    return `no run ${side} the change ${standing.hasUncounted[side] ? "can be counted" : "is stored"}${whose}`;
  };
  if (total(before) + total(after) === 0) return "no run on either side of the change can be counted";
  if (total(after) === 0) return `${missing("after")}. Before it, ${lead(before)}${label}`;
  if (total(before) === 0) return `${missing("before")}. After it, ${lead(after)}`;
  if (standing.verdict === "no-data") return "no job has stored runs on both sides of the change";
  const across = jobs > 1 && !headlineOf(standing).includes("across") ? `, across ${plural(jobs, "job")}` : "";
  return gap
    ? `comparing then and now, ${lead(before)} then${label} and ${share(after)} now${across}`
    : `${lead(before)} before${label} and ${share(after)} after${across}`;
}

function sequelOf(standing: Standing): string | null {
  const { subject, verdict, before, after, plan, ended, returnedAt, silentSince } = standing;
  if (standing.testsStopped) return "But the tests that had it no longer run, so it is not shown to be fixed.";
  if (standing.recoveredAt !== null) return `It got better only later, from ${formatDate(standing.recoveredAt)}.`;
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
