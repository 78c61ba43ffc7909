import { distinct, groupBy } from "@/lib/base/collections";
import type { ChangeName, Commit } from "@/lib/domain/run/commit";

/** A change that may have started an error. */
export interface Candidate {
  /** Its own commits, oldest first: several after a rebase. */
  own: Commit[];
  picks: Commit[][];
  reverts: Commit[];
}

/** What GitHub checks out for a PR's run. It is on no branch. */
const TEST_MERGE = /^Merge [0-9a-f]{40} into [0-9a-f]{40}$/;
const BRANCH_PREFIX = /^\[[^\]]{1,100}\]:? ?/;
const bareTitle = (title: string) => title.replace(BRANCH_PREFIX, "");

/** One repo's changes since a time. A cherry-pick belongs to its original, if that is among them. */
export function findCandidates(commits: readonly Commit[], from: number): Candidate[] {
  const merged = commits.filter(({ at, title }) => at >= from && !TEST_MERGE.test(title));
  const changes = [...groupBy(merged, ({ pull, sha }) => pull ?? sha).values()].sort((a, b) => a[0]!.at - b[0]!.at);
  type Change = (typeof changes)[number];
  const named = new Map<ChangeName | null, Change>();
  for (const change of changes) for (const { sha, pull } of change) named.set(sha, change).set(pull ?? sha, change);
  const titled = groupBy(changes, (change) => change.at(-1)!.title);
  const isBefore = (change: Change) => (other: Change) => other !== change && other[0]!.at <= change[0]!.at;

  /** A squashed cherry-pick or revert may name its original only by its title. */
  function targetsOf(change: Change, kind: "picks" | "reverts", quoted: string | undefined): Change[] {
    const names = change.flatMap((commit) => commit[kind]);
    const found = names.flatMap((name) => (named.has(name) ? [named.get(name)!] : [])).filter(isBefore(change));
    const isNumbered = names.some((name) => typeof name === "number");
    if (found.length > 0 || isNumbered || !quoted) return distinct(found);
    return (titled.get(quoted) ?? []).filter(isBefore(change)).slice(-1);
  }

  const originals = new Map<Change, Change[]>();
  const undone = new Map<Change, Change[]>();
  const undoings: { by: Change; root?: Change; quoted?: string }[] = [];
  /** The reverts of a change and of its cherry-picks are one cause. Those may be too old to be known but by their titles. */
  function firstRevertOf(by: Change, root?: Change, quoted?: string): Change {
    const isPickOf = (other?: string) => other !== quoted && other && bareTitle(other) === bareTitle(quoted ?? "");
    const first = undoings.find((other) => (root && other.root === root) || isPickOf(other.quoted))?.by ?? by;
    undoings.push({ by: first, root, quoted });
    return first;
  }
  const rootsOf = (some: Change[]) => distinct(some.flatMap((one) => originals.get(one) ?? []));
  for (const change of changes) {
    const { title } = change.at(-1)!;
    const bare = bareTitle(title);
    const picked = targetsOf(change, "picks", bare === title ? undefined : bare);
    const roots = rootsOf(picked);
    const quoted = /^Revert "(.+)"$/.exec(bare)?.[1];
    const targets = targetsOf(change, "reverts", quoted);
    // To revert a revert is to land its change again.
    const relanded = distinct(targets.flatMap((one) => undone.get(one) ?? []));
    const reverted = relanded.length > 0 ? [] : rootsOf(targets);
    const first = reverted[0] || quoted ? firstRevertOf(change, reverted[0], quoted) : change;
    originals.set(change, relanded.length > 0 ? relanded : roots.length > 0 ? roots : [first]);
    undone.set(change, distinct([...reverted, ...picked.flatMap((one) => undone.get(one) ?? [])]));
  }

  const candidates = new Map(
    rootsOf(changes).map((own): [Change, Candidate] => [own, { own, picks: [], reverts: [] }]),
  );
  for (const change of changes) {
    for (const root of originals.get(change)!) if (root !== change) candidates.get(root)!.picks.push(change);
    for (const root of undone.get(change)!) candidates.get(root)!.reverts.push(change[0]!);
  }
  return [...candidates.values()];
}
