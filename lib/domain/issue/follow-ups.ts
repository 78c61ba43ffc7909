import { distinct, groupBy } from "@/lib/base/collections";
import { keyOf, type LinkedPull, type Numbered } from "./issue";

/** The PRs that carry a PR to other branches, those that undo it on any, and those that undo such a revert. */
export interface FollowUps {
  picks: LinkedPull[];
  reverts: LinkedPull[];
  /** Each is a change of its own, with its own follow-ups. */
  relands: LinkedPull[];
}

/** Gives each PR's follow-ups. A cherry-pick may name an earlier cherry-pick, and a revert may itself be picked. */
export function followUpFinder(pulls: readonly LinkedPull[]): (original: Numbered) => FollowUps {
  const index = (kind: "picks" | "reverts") =>
    groupBy(
      pulls.flatMap((pull) => pull.mentions[kind].map((number) => ({ of: keyOf({ repo: pull.repo, number }), pull }))),
      ({ of }) => of,
    );
  const [picksOf, revertsOf] = [index("picks"), index("reverts")];
  const next = (from: typeof picksOf, name: Numbered) => (from.get(keyOf(name)) ?? []).map(({ pull }) => pull);

  function withTheirPicks(first: readonly LinkedPull[], original: Numbered): LinkedPull[] {
    const found = new Set(first);
    for (const pull of found) for (const pick of next(picksOf, pull)) found.add(pick);
    return [...found].filter(({ number }) => number !== original.number).sort((a, b) => a.number - b.number);
  }

  return (original) => {
    const picks = withTheirPicks(next(picksOf, original), original);
    const reverts = withTheirPicks(
      [original, ...picks].flatMap((name) => next(revertsOf, name)),
      original,
    );
    const undoings = reverts.flatMap((revert) =>
      revert.mergedAt === null ? [] : next(revertsOf, revert).filter(({ number }) => number > revert.number),
    );
    const picked = withTheirPicks(
      undoings.flatMap((one) => next(picksOf, one)),
      original,
    );
    const relands = distinct(undoings).filter((one) => ![original, ...reverts, ...picked].some(isSame(one)));
    return { picks: picks.filter((pick) => !reverts.includes(pick)), reverts, relands };
  };
}

const isSame = (a: Numbered) => (b: Numbered) => keyOf(a) === keyOf(b);

/** The PRs that land these again, however often they were reverted. */
export function relandsOf(originals: readonly Numbered[], followUpsOf: (name: Numbered) => FollowUps): LinkedPull[] {
  const found = new Set(originals.flatMap((name) => followUpsOf(name).relands));
  for (const pull of found) for (const again of followUpsOf(pull).relands) found.add(again);
  return [...found];
}
