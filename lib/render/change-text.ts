import { formatDate, formatEvidence } from "@/lib/base/format";
import { oneLine } from "@/lib/base/text";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import { KETTLE_COST } from "@/lib/domain/run/kettle-query";
import { CAUSE_CAVEAT } from "@/lib/domain/verdict/words/verdict-words";
import { SYNTHETIC_WARNING } from "./markdown/markdown";
import { beforeInWords, claimInWords, rateInWords } from "./words/change-words";

const evidenceInWords = ({ improved, regressed }: ChangeComparison["evidence"]) =>
  `Evidence  ${formatEvidence(improved)} for improved, ${formatEvidence(regressed)} for regressed; 20 decides`;

const block = (...lines: (string | false | null)[]) =>
  lines.flatMap((line) => (line ? oneLine(line) : [])).join("\n  ");

/** A change for a terminal: the overall verdict, and then each job. */
export function changeAsText(change: ChangeReport): string {
  const { title, overall, comparisons, missingHistory: missing } = change;
  return [
    oneLine(title),
    change.synthetic && SYNTHETIC_WARNING,
    block(
      overall.summary,
      change.error !== null && `Error     "${change.error}"`,
      overall.verdict !== "no-data" && evidenceInWords(overall.evidence),
      ...overall.notes,
      overall.nextStep && `Next      ${overall.nextStep}`,
    ),
    ...comparisons.map((comparison) => jobAsText(comparison, [overall.summary, ...overall.notes].join(" "))),
    (overall.verdict === "improved" || overall.verdict === "regressed") && CAUSE_CAVEAT,
    missing?.blocksVerdict &&
      missing.commands &&
      `To add the runs from ${formatDate(missing.from)} to ${formatDate(missing.to)}, run the free dry run first, and read what it would bill.\n${KETTLE_COST}\n\n${missing.commands}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function jobAsText(comparison: ChangeComparison, alreadySaid: string): string {
  const { job, summary, notes, verdict, before, after, evidence, error, now, claims } = comparison;
  return block(
    job,
    summary,
    ...notes.filter((note) => !alreadySaid.includes(note)),
    `Before    ${beforeInWords(comparison)}`,
    `After     ${rateInWords(after)}`,
    verdict !== "no-data" && evidenceInWords(evidence),
    error && `Error     ${error.summary}`,
    `Now       ${now.summary}`,
    ...claims.slice(before.rate === null ? 1 : 0).map((claim) => `Not counted, but ${claimInWords(claim)}`),
  );
}
