import { groupBy } from "@/lib/base/collections";
import type { Change } from "@/lib/config";
import { idOfPull, type Landing } from "@/lib/config/change";
import type { Tracker } from "@/lib/db/github/issues";
import type { KnownPull } from "@/lib/db/github/pulls";
import { relandsOf } from "@/lib/domain/issue/follow-ups";
import { keyOf, type LinkedPull, type Numbered } from "@/lib/domain/issue/issue";
import type { PullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";

const isAlive = ({ mergedAt, closedAt }: LinkedPull) => mergedAt !== null || closedAt === null;

const pullsOf = ({ repo, pull, backports = [] }: Change): Numbered[] =>
  [pull, ...backports.map((backport) => backport.pull)].flatMap((number) => (repo && number ? { repo, number } : []));

/** A change for each PR that lands a declared one again, with that one's jobs and error. */
export function findRelandChanges({ followUpsOf }: Tracker, declared: readonly Change[]): Change[] {
  const taken = new Set(declared.flatMap(pullsOf).map(keyOf));
  return declared.flatMap((change) =>
    relandsOf(pullsOf(change), followUpsOf)
      .filter((pull) => isAlive(pull) && !taken.has(keyOf(pull)))
      .map((pull) => ({
        ...{ id: idOfPull(keyOf(pull)), title: pull.title, repo: change.repo, pull: pull.number },
        ...{ jobs: change.jobs, error: change.error, claims: [], origin: "github" as const, isReland: true },
      })),
  );
}

/** The PR that had undone the revert on a change's own branch by a time. */
export function findRelandOf({ repo, pull, revert }: Change, { followUpsOf }: Tracker, until: number): number | null {
  if (!repo || !pull || !revert) return null;
  const { relands } = followUpsOf({ repo, number: pull });
  const undoes = ({ mentions, mergedAt }: LinkedPull) =>
    mentions.reverts.includes(revert.pull) && mergedAt !== null && mergedAt <= until;
  return relands.find(undoes)?.number ?? null;
}

/** The changes that GitHub's PRs make without any config: one for each error that a PR says that it fixes. A PR that was
 * closed without being merged makes none, and a declared change that names the error's ID stands in for it. */
export function findFixChanges({ links, pulls }: Tracker, declared: readonly Change[]): Change[] {
  const fixes = groupBy(
    links.filter(({ reason }) => reason === "fix"),
    keyOf,
  );
  return [...fixes]
    .flatMap(([key, own]) => {
      const pull = pulls.get(key);
      return pull && isAlive(pull) ? { key, pull, own } : [];
    })
    .sort((a, b) => b.pull.openedAt - a.pull.openedAt)
    .flatMap(({ key, pull: { repo, number, title }, own }) => {
      const twins = declared.filter((change) => change.pull === number && change.repo?.toLowerCase() === repo);
      return own
        .filter(({ errorId }) => !twins.some(({ error }) => error === errorId))
        .map(({ errorId }, index) => ({
          id: index === 0 && twins.length === 0 ? idOfPull(key) : `${idOfPull(key)}-${errorId}`,
          ...{ title, repo, pull: number, error: errorId },
          ...{ jobs: [], claims: [], origin: "github" as const },
        }));
    });
}

function followUpsOfChange(change: Change, { followUpsOf }: Tracker) {
  const all = pullsOf(change).map((name) => followUpsOf(name));
  return { picks: all.flatMap(({ picks }) => picks), reverts: all.flatMap(({ reverts }) => reverts) };
}

/** The cherry-picks and merged reverts of a change, whose branches have to be looked up. */
export function followUpPullsOf(change: Change, tracker: Tracker): PullName[] {
  const { picks, reverts } = followUpsOfChange(change, tracker);
  return [...picks.filter(isAlive), ...reverts.filter(({ mergedAt }) => mergedAt !== null)].map(({ repo, number }) => ({
    repo,
    pull: number,
  }));
}

/** Adds the cherry-picks that GitHub knows to those that were declared, and gives each branch its revert. */
export function withFollowUps(change: Change, tracker: Tracker, known: ReadonlyMap<string, KnownPull>): Change {
  const { picks, reverts } = followUpsOfChange(change, tracker);
  if (picks.length + reverts.length === 0 || change.branch === undefined) return change;
  const landingsOf = (pulls: typeof picks) =>
    pulls
      .flatMap((one) => {
        const { branch, mergedAt = null, mergeCommit, open } = known.get(keyOf(one))?.facts ?? {};
        if (!branch || (mergedAt === null && !open)) return [];
        return {
          branch,
          pull: one.number,
          openedAt: one.openedAt,
          mergedAt: mergedAt ?? undefined,
          commit: mergeCommit ?? undefined,
        };
      })
      .sort((a, b) => (a.mergedAt ?? Number.MAX_VALUE) - (b.mergedAt ?? Number.MAX_VALUE));

  const backports = [...(change.backports ?? [])];
  for (const pick of landingsOf(picks))
    if (![change, ...backports].some(({ branch }) => branch === pick.branch)) backports.push(pick);
  const undoings = landingsOf(reverts);
  function withRevert<Own extends Landing>(landing: Own): Own {
    const { pull, mergedAt } =
      undoings.find((one) => one.branch === landing.branch && (one.mergedAt ?? 0) > (landing.mergedAt ?? Infinity)) ??
      {};
    return pull && mergedAt ? { ...landing, revert: { pull, mergedAt } } : landing;
  }
  return { ...withRevert(change), backports: backports.map(withRevert) };
}

/** A change that lands again is still on the branches whose cherry-picks were never reverted. */
export function withEarlierPicks(changes: readonly Change[], tracker: Tracker): Change[] {
  const reverted = changes.filter(({ revert }) => revert);
  function complete(change: Change): Change {
    const { repo, pull, error, mergedAt = Infinity, backports = [] } = change;
    if (!repo || !pull || change.branch === undefined) return change;
    const undone = tracker.pulls.get(keyOf({ repo, number: pull }))?.mentions.reverts ?? [];
    const first = reverted.find(
      (other) =>
        undone.includes(other.revert!.pull) &&
        other.pull! < pull &&
        other.error === error &&
        isSameRepo(other.repo, repo),
    );
    const kept = ((first && complete(first).backports) ?? []).filter(
      ({ branch, revert }) =>
        !(revert && revert.mergedAt <= mergedAt) && ![change, ...backports].some((own) => own.branch === branch),
    );
    return kept.length > 0 ? { ...change, backports: [...backports, ...kept] } : change;
  }
  return changes.map(complete);
}
