import { shortHash } from "@/lib/base/hash";
import type { Change } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { Window } from "@/lib/contracts/comparison";
import { findGitHubStamp } from "@/lib/db/derived/judgements";
import { judgeChange } from "@/lib/judge/verdict/judge-change";
import type { ChangeJudgement } from "@/lib/judge/verdict/judgement";
import { jobsBearingOn, loadEvidence, OpenChange, type Evidence } from "./change-case";
import { offThread } from "./off-thread";
import { findJudgements, type Asked } from "./stored";

/** A text that changes with all that bears on every verdict: what is declared, and what GitHub has told. */
export async function stampOfSurroundings({
  context: { now },
  config: { changes, notes, outages, aliases },
}: Pick<Evidence, "context" | "config">) {
  const ahead = changes
    .flatMap((change) => [change, ...(change.backports ?? [])])
    .filter(({ mergedAt = 0 }) => mergedAt > now);
  return shortHash([changes, notes, outages, aliases, ahead.length, await findGitHubStamp()]);
}

export async function askVerdicts(
  evidence: Evidence,
  changes: readonly Change[],
  window: Window = {},
): Promise<Asked<ChangeJudgement>[]> {
  const { context, config, jobs, history } = evidence;
  const { from, to, asOf, frozen } = window;
  const view = [from, to, asOf, frozen].every((part) => part === undefined)
    ? ""
    : ` ${shortHash([from, to, asOf, frozen, context.now > to!])}`;
  const surroundings = await stampOfSurroundings(evidence);
  return changes.map((change) => ({
    subject: change.id + view,
    inputs: shortHash([change, surroundings, history.stampOf(jobsBearingOn(change, jobs, config))]),
    judge: async () => judgeChange(await (await OpenChange.open(evidence, change, window)).toCase(window)),
  }));
}

const judgeVerdictsAt = offThread("verdicts", async (context, changes: readonly Change[], window: Window) =>
  findJudgements("verdict", await askVerdicts(await loadEvidence(context, changes), changes, window)),
);

/** Whether each of these changes worked. Give `evidence` to go on with the very histories that were judged. */
export async function findVerdicts(
  context: Context,
  changes: readonly Change[],
  window: Window = {},
  evidence?: Evidence,
): Promise<ChangeJudgement[]> {
  const { from, to, asOf, frozen } = window;
  if (changes.length === 0) return [];
  if (asOf !== undefined || frozen !== undefined) return judgeVerdictsAt(context, changes, { from, to, asOf, frozen });
  return findJudgements(
    "verdict",
    await askVerdicts(evidence ?? (await loadEvidence(context, changes)), changes, window),
  );
}
