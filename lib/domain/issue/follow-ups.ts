import { groupBy } from "@/lib/base/collections";
import { keyOf, type LinkedPull, type Numbered } from "./issue";

/** The PRs that carry a PR to other branches, and those that undo it on any. */
export interface FollowUps {
  picks: LinkedPull[];
  reverts: LinkedPull[];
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
    return { picks: picks.filter((pick) => !reverts.includes(pick)), reverts };
  };
}
