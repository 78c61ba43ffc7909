import { followUpPullsOf } from "@/lib/answers/fix-changes";
import { pullOfChange } from "@/lib/answers/watched";
import { DAY, HOUR } from "@/lib/base/time";
import { wantsComments, type Change, type Config } from "@/lib/config";
import { findTracker } from "@/lib/db/github/issues";
import { findPulls, savePull, type ActivePull, type KnownPull } from "@/lib/db/github/pulls";
import { couldBeOnGitHub, keyOfPull, nameOfPull, type PullName } from "@/lib/domain/run/pull";
import { lookUpPull } from "@/lib/github/lookups";
import type { Round, Urgency } from "./round";

/** How long an answer about a PR that may still change is believed, where no new run suggests otherwise. */
const RECHECK_AFTER = 6 * HOUR;
/** A label can be added after the merge. */
const LABELLED_WITHIN = 3 * DAY;

/** Stores what GitHub says of PRs, asking for each at most once in a round. */
export class PullLookups {
  private readonly asked = new Set<string>();

  constructor(private readonly round: Round) {}

  async lookUp(names: readonly PullName[], urgency: Urgency = "needed"): Promise<void> {
    for (const name of names.filter(couldBeOnGitHub)) {
      if (this.asked.has(keyOfPull(name))) continue;
      this.asked.add(keyOfPull(name));
      const facts = await this.round.ask(name.repo, nameOfPull(name), (github) => lookUpPull(github, name), urgency);
      if (facts !== undefined) await savePull(name, facts);
    }
  }

  /** The PRs of declared changes, and of their declared backports, while something about them is left out. */
  async ofDeclared(changes: readonly Change[]): Promise<void> {
    const names = changes
      .filter(({ origin }) => origin !== "github")
      .flatMap((change) =>
        [change, ...(change.backports ?? [])]
          .filter(
            ({ mergedAt, commit, branch }, index) =>
              mergedAt === undefined ||
              !commit ||
              !branch ||
              (index === 0 && change.title === nameOfPull(change as PullName)),
          )
          .flatMap(({ pull }) => pullOfChange({ repo: change.repo, pull }) ?? []),
      );
    const before = await findPulls(names);
    const isWorthAsking = (known?: KnownPull) =>
      !known?.facts || known.facts.open || (!known.facts.mergedAt && Date.now() - known.checkedAt > RECHECK_AFTER);
    await this.lookUp(names.filter((name) => isWorthAsking(before.get(keyOfPull(name)))));
    const after = await findPulls(names);
    for (const name of names.filter((one) => after.get(keyOfPull(one))?.facts === null))
      this.round.warnings.push(
        `GitHub knows no PR ${nameOfPull(name)}. Check the number; a private repo needs GITHUB_TOKEN.`,
      );
  }

  /** Fixes, cherry-picks and reverts. Lists say when one has merged, but not into which branch or as which commit. */
  async ofFound(changes: readonly Change[]): Promise<void> {
    const tracker = await findTracker();
    const names = changes.flatMap((change) => [
      ...(change.origin === "github" ? [pullOfChange(change)!] : []),
      ...followUpPullsOf(change, tracker),
    ]);
    const known = await findPulls(names);
    await this.lookUp(
      names.filter((name) => {
        const [last, listed] = [known.get(keyOfPull(name)), tracker.pulls.get(keyOfPull(name))];
        if (!last?.facts) return Date.now() - (last?.checkedAt ?? 0) > RECHECK_AFTER;
        if (last.facts.mergedAt !== null) return false;
        const hasChanged = listed?.mergedAt !== null || last.facts.open !== (listed.closedAt === null);
        return hasChanged || (last.facts.open && Date.now() - last.checkedAt > DAY);
      }),
    );
  }

  async ofActive(pulls: readonly ActivePull[], config: Config, urgency: Urgency = "needed"): Promise<void> {
    const known = await findPulls(pulls);
    const due = pulls.filter((pull) => isDue(pull, known.get(keyOfPull(pull)), wantsComments(pull.repo, config)));
    await this.lookUp(due, urgency);
  }
}

function isDue({ activeAt }: ActivePull, known: KnownPull | undefined, labelMatters: boolean): boolean {
  if (!known) return true;
  const { facts, checkedAt } = known;
  const hasWaited = (since: number) => Date.now() - checkedAt >= (checkedAt - since) / 4;
  if (facts?.mergedAt)
    return (
      labelMatters && !facts.fixesFlake && checkedAt < facts.mergedAt + LABELLED_WITHIN && hasWaited(facts.mergedAt)
    );
  if (activeAt > checkedAt) return true;
  // A PR usually merges soon after its last run, so the gaps between looks grow with its silence.
  return facts?.open === true && hasWaited(activeAt);
}
