import { shortHash } from "@/lib/base/hash";
import type { Change } from "@/lib/config";
import { withoutLag, type Context } from "@/lib/config/context";
import type { Window } from "@/lib/contracts/comparison";
import { findGitHubStamp } from "@/lib/db/derived/judgements";
import { findJobs } from "@/lib/db/jobs";
import { judgeChange } from "@/lib/judge/verdict/judge-change";
import type { ChangeJudgement } from "@/lib/judge/verdict/judgement";
import { jobsBearingOn, loadEvidence, OpenChange, ownJobsOf, type Evidence } from "./change-case";
import { offThread } from "./off-thread";
import { findJudgement, findJudgements, type Asked } from "./stored";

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

const judgeVerdicts = async (context: Context, changes: readonly Change[], window: Window) =>
  findJudgements("verdict", await askVerdicts(await loadEvidence(context, changes), changes, window));
const judgeVerdictsAt = offThread("verdicts", judgeVerdicts);

const isOfPast = ({ asOf, frozen }: Window) => asOf !== undefined || frozen !== undefined;

/** Whether each of these changes worked. During a large sync, that may be as it was last stored. */
export async function findVerdicts(
  context: Context,
  changes: readonly Change[],
  { from, to, asOf, frozen }: Window = {},
): Promise<ChangeJudgement[]> {
  if (changes.length === 0) return [];
  const window = { from, to, asOf, frozen };
  return (isOfPast(window) ? judgeVerdictsAt : judgeVerdicts)(context, changes, window);
}

/** A verdict that people act on, with the histories that it was judged on. The jobs that it counts never lag behind a sync.
 * Its witnesses may, since they only show where its side before starts and how other branches stand. */
export async function findCurrentVerdict(given: Context, change: Change, window: Window = {}) {
  const context = isOfPast(window) ? withoutLag(given) : given;
  const own = ownJobsOf(change, jobsBearingOn(change, await findJobs(), context.config), context.config);
  const evidence = await loadEvidence(context, [change], own);
  if (isOfPast(window)) return { evidence, judgement: (await findVerdicts(context, [change], window))[0]! };
  const [asked] = await askVerdicts(evidence, [change], window);
  return { evidence, judgement: await findJudgement("verdict", { ...asked!, mayBeAhead: true }) };
}
