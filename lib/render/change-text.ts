import { formatEvidence, plural } from "@/lib/base/format";
import { oneLine } from "@/lib/base/text";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import { olderRunsPath } from "@/lib/contracts/links";
import { SYNTHETIC_WARNING } from "./words/sync-words";
import { CAUSE_CAVEAT } from "./words/verdict-words";
import { STATE_NAMES } from "./words/board-words";
import {
  beforeInWords,
  branchCountsInWords,
  claimInWords,
  hitsOfJob,
  jobsByBranch,
  rateInWords,
  addNothingInWords,
  missingRunsInWords,
} from "./words/change-words";

const evidenceInWords = ({ improved, regressed }: ChangeComparison["evidence"]) =>
  `Evidence  ${formatEvidence(improved)} for improved, ${formatEvidence(regressed)} for regressed; 20 decides`;

const block = (...lines: (string | false | null)[]) =>
  lines.flatMap((line) => (line ? oneLine(line) : [])).join("\n  ");

/** A change for a terminal: its one verdict, and then the jobs that it rests on. `base` is where its pages are. */
export function changeAsText(change: ChangeReport, base: string | undefined): string {
  const { id, title, overall, missingHistory: missing } = change;
  const { branches, others } = jobsByBranch(change);
  const counted = branches.flatMap(({ jobs }) => jobs);
  const states = branches.flatMap((own) =>
    branches.length > 1 && own.state
      ? `Branch    ${own.branch ?? "not recorded"}: ${STATE_NAMES[own.state]}. ${branchCountsInWords(own, true)}`
      : [],
  );
  const howToAdd = base
    ? base + olderRunsPath(id)
    : missing?.commands
      ? '"flakeproof import --query"'
      : '"flakeproof sync --full"';
  return [
    oneLine(title),
    change.synthetic && SYNTHETIC_WARNING,
    block(
      overall.summary,
      change.error !== null && `Error     "${change.errorTitle}"`,
      ...states,
      overall.verdict !== "no-data" && evidenceInWords(overall.evidence),
      ...overall.notes,
      overall.nextStep && `Next      ${overall.nextStep}`,
    ),
    ...(counted.length > 0 ? counted : others).map((comparison) => jobAsText(change, comparison, branches.length > 1)),
    counted.length > 0 &&
      others.length > 0 &&
      `${plural(others.length, "other job")} ${addNothingInWords(others.length)}.`,
    (overall.verdict === "improved" || overall.verdict === "regressed") && CAUSE_CAVEAT,
    missing?.blocksVerdict && `${missingRunsInWords(missing)}. To add them, see ${howToAdd}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function jobAsText(change: ChangeReport, comparison: ChangeComparison, isOnSeveral: boolean): string {
  const { job, branch, summary, obstacle, counts, before, after, now, claims } = comparison;
  return block(
    isOnSeveral && branch ? `${job} on ${branch}` : job,
    obstacle && summary,
    counts && change.error !== null && `Error     ${hitsOfJob(change, comparison)}`,
    `Before    ${beforeInWords(comparison)}`,
    `After     ${rateInWords(after)}`,
    `Now       ${now.summary}`,
    ...claims.slice(before.rate === null ? 1 : 0).map((claim) => `Not counted, but ${claimInWords(claim)}`),
  );
}
