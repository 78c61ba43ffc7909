import { distinct, groupBy } from "@/lib/base/collections";
import { parsePull } from "./prow-path";

/** Names a change by its PR's number, or by its commit. */
export type ChangeName = number | string;

/** A commit on a branch's own line: a merge, a squash, one of a rebase's commits, or a direct push. */
export interface Commit {
  /** In lower case. */
  repo: string;
  sha: string;
  /** Its first parent. */
  parent: string | null;
  at: number;
  /** Its PR's, if it has one. */
  title: string;
  pull: number | null;
  /** The last revision of its PR. */
  head: string | null;
  picks: ChangeName[];
  reverts: ChangeName[];
  /** Its message names its PR, or GitHub was asked for one. */
  isAttributed: boolean;
  /** `null` until they are read. */
  files: string[] | null;
}

const SHORTEST_SHA = 7;

export const isSha = (text: string | null): text is string => /^[0-9a-f]{7,64}$/i.test(text ?? "");

const numbersIn = (text = "") => [...text.matchAll(/\d+/g)].flatMap(([digits]) => parsePull(digits) ?? []);
const shasAfter = (words: RegExp, message: string) => [...message.matchAll(words)].map(([, sha]) => sha!);

/** What the name of a PR's branch says, as Prow, Kubernetes's script and GitHub's revert button make it. */
export function readHeadBranch(name: string): Pick<Commit, "picks" | "reverts"> {
  const reverted = /(?:^|\/)revert-(\d+)-/.exec(name)?.[1];
  const picked = /cherry-pick-(\d+)-to-|cherry-pick-of-((?:#\d+-)+)/.exec(name);
  // A revert's branch holds the name of the branch that it undoes.
  return { picks: reverted ? [] : numbersIn(picked?.[1] ?? picked?.[2]), reverts: numbersIn(reverted) };
}

/** What a commit's message says of where it came from. The name of a PR's fork is left out, since it is its author's. */
export function readCommitMessage(message: string): Pick<Commit, "title" | "pull" | "picks" | "reverts"> {
  const [subject = "", ...body] = message.split(/\r?\n/).map((line) => line.trim());
  const [, merged, branch = ""] = /^Merge pull request #(\d+) from (\S+)/.exec(subject) ?? [];
  const [suffix = "", squashed] = / \(#(\d+)\)$/.exec(subject) ?? [];
  const title = merged ? (body.find(Boolean) ?? "") : subject.slice(0, subject.length - suffix.length);
  const named = readHeadBranch(branch);
  const picked = /^(?:\[[^\]]{1,100}\] ?)?(?:automated |manual )?(?:cherry[- ]?pick|backport) of ((?:#\d+,? ?)+)/i;
  return {
    title,
    pull: parsePull(merged ?? squashed) ?? null,
    picks: distinct([
      ...named.picks,
      ...numbersIn(picked.exec(title)?.[1]),
      ...shasAfter(/^\(cherry picked from commit ([0-9a-f]{40})\)/gm, message),
    ]),
    reverts: distinct([
      ...named.reverts,
      ...numbersIn(/^Revert ".* \(#(\d+)\)"$/.exec(title)?.[1]),
      // A squash lists its PR's commits, of which one may undo another.
      ...(/\brevert/i.test(title) ? shasAfter(/^This reverts commit ([0-9a-f]{40})/gm, message) : []),
    ]),
  };
}

/** A repo's stored commits, each of which leads to its first parent. */
export class CommitGraph {
  private readonly bySha: Map<string, Commit>;
  private readonly byStart: Map<string, Commit[]>;

  constructor(commits: readonly Commit[]) {
    this.bySha = new Map(commits.map((commit) => [commit.sha, commit]));
    this.byStart = groupBy(commits, ({ sha }) => sha.slice(0, SHORTEST_SHA));
  }

  /** A run may give only the start of its commit's name. */
  find(sha: string): Commit | undefined {
    const name = sha.toLowerCase();
    return (
      this.bySha.get(name) ?? this.byStart.get(name.slice(0, SHORTEST_SHA))?.find((one) => one.sha.startsWith(name))
    );
  }

  /** The stored lines that lead to these commits, with parents before their children. One that breaks off after `from` is
   * left out, and `missing` are the commits at which those break off. */
  linesTo(tips: Iterable<string>, from: number): { commits: Commit[]; missing: string[] } {
    const isWhole = new Map<Commit, boolean>();
    const missing = new Set<string>();
    for (const tip of tips) {
      const line = new Set<Commit>();
      let [commit, oldest]: (Commit | undefined)[] = [this.find(tip)];
      for (; commit && !isWhole.has(commit) && !line.has(commit); commit = this.bySha.get(commit.parent ?? ""))
        line.add((oldest = commit));
      const outcome = commit ? isWhole.get(commit) === true : !!oldest && (oldest.parent === null || oldest.at < from);
      if (!commit && !outcome) missing.add(oldest?.parent ?? tip);
      for (const one of [...line].reverse()) isWhole.set(one, outcome);
    }
    return { commits: [...isWhole].flatMap(([commit, whole]) => (whole ? commit : [])), missing: [...missing] };
  }

  /** What `to` holds and `from` does not, oldest first. `null` unless the stored commits lead from one to the other. */
  between(from: string, to: string): Commit[] | null {
    const [first, found] = [this.find(from), new Set<Commit>()];
    for (let commit = this.find(to); commit && !found.has(commit); commit = this.bySha.get(commit.parent ?? "")) {
      if (commit === first) return [...found].reverse();
      found.add(commit);
    }
    return null;
  }
}
