import { groupBy } from "@/lib/base/collections";
import { isSha, type Commit, type CommitGraph } from "@/lib/domain/run/commit";
import type { Candidate } from "./candidates";
import type { Tally } from "./onset";
import { byBranch, tally, type Trial } from "./trials";

/** A commit and all that hold it have the numbers from `start` up to `end`. */
interface Descent {
  start: number;
  end: number;
}

/** Numbers the commits depth first, so that counting the runs that hold one takes a subtraction. */
function numberCommits(commits: readonly Commit[]): Map<string, Descent> {
  const sizes = new Map(commits.map(({ sha }) => [sha, 1]));
  const children = groupBy(commits, ({ parent }) => (parent !== null && sizes.has(parent) ? parent : null));
  const order: Commit[] = [];
  for (const stack = [...(children.get(null) ?? [])]; stack.length > 0;) {
    order.push(stack.pop()!);
    stack.push(...(children.get(order.at(-1)!.sha) ?? []));
  }
  for (const { sha, parent } of order.toReversed())
    if (parent !== null && sizes.has(parent)) sizes.set(parent, sizes.get(parent)! + sizes.get(sha)!);
  return new Map(order.map(({ sha }, start) => [sha, { start, end: start + sizes.get(sha)! }]));
}

/** The commits that landed since a time, and the older ones that runs tested. A commit may be pushed long after it was
 * made, and is then dated by the last run that lacked it. */
function findLanded(graph: CommitGraph, trials: readonly Trial[], from: number): Commit[] {
  const named = trials.filter(({ run }) => isSha(run.commit));
  const tips = new Set(named.map(({ run }) => run.commit!));
  const lackedAt = new Map<Commit, number>();
  for (const own of byBranch(named))
    own.slice(1).forEach(({ run: { commit } }, index) => {
      const { at, run } = own[index]!;
      if (commit !== run.commit) for (const one of graph.between(run.commit!, commit!) ?? []) lackedAt.set(one, at);
    });
  const tested = new Set([...tips].map((sha) => graph.find(sha)));
  const recent = new Set<string | null>();
  return graph.linesTo(tips, from).commits.flatMap((commit) => {
    const at = commit.at < from ? (lackedAt.get(commit) ?? commit.at) : commit.at;
    if (at >= from || recent.has(commit.parent)) recent.add(commit.sha);
    return recent.has(commit.sha) || tested.has(commit) ? [at === commit.at ? commit : { ...commit, at }] : [];
  });
}

/** A run that names no commit is taken to have tested its branch as it was when the run started. */
function placeTrials(graph: CommitGraph, trials: readonly Trial[], isKnown: (commit: Commit) => boolean) {
  const commitOf = new Map<Trial, Commit>();
  for (const own of byBranch(trials)) {
    let tip: Commit | undefined;
    for (const trial of own.toReversed()) {
      const { commit } = trial.run;
      if (commit !== null) tip = isSha(commit) ? graph.find(commit) : undefined;
      else while (tip && tip.at > trial.at) tip = tip.parent === null ? undefined : graph.find(tip.parent);
      if (tip && isKnown(tip)) commitOf.set(trial, tip);
    }
  }
  return commitOf;
}

/** Which of one repo's runs hold which of its commits. */
export class Exposure {
  /** Before each number, the runs on the commits that have a lower one. */
  private readonly totals: Tally[] = [{ hits: 0, clean: 0 }];
  private readonly ofPull: Map<number, { trial: Trial }[]>;

  private constructor(
    readonly commits: readonly Commit[],
    /** The runs whose code is known. */
    readonly trials: readonly Trial[],
    private readonly commitOf: ReadonlyMap<Trial, Commit>,
    private readonly descents: ReadonlyMap<string, Descent>,
  ) {
    const onCommit = groupBy(trials, (trial) => descents.get(commitOf.get(trial)!.sha)!.start);
    for (const number of commits.keys()) {
      const [{ hits, clean }, sum] = [tally(onCommit.get(number) ?? []), this.totals[number]!];
      this.totals.push({ hits: sum.hits + hits, clean: sum.clean + clean });
    }
    const tested = trials.flatMap((trial) =>
      (trial.run.pull === null ? trial.run.batch : [trial.run.pull]).map((pull) => ({ pull, trial })),
    );
    this.ofPull = groupBy(tested, ({ pull }) => pull);
  }

  static of(graph: CommitGraph, trials: readonly Trial[], from: number): Exposure {
    const commits = findLanded(graph, trials, from);
    const descents = numberCommits(commits);
    const commitOf = placeTrials(graph, trials, ({ sha }) => descents.has(sha));
    const placed = trials.filter((trial) => commitOf.has(trial));
    return new Exposure(commits, placed, commitOf, descents);
  }

  narrowedTo = (trials: readonly Trial[]): Exposure => new Exposure(this.commits, trials, this.commitOf, this.descents);

  private isAfter(commit: Commit, ancestor: Commit): boolean {
    const [{ start, end }, own] = [this.descents.get(ancestor.sha)!, this.descents.get(commit.sha)!.start];
    return own >= start && own < end;
  }

  holds = (trial: Trial, commit: Commit): boolean =>
    this.commitOf.has(trial) && this.isAfter(this.commitOf.get(trial)!, commit);

  /** The runs on a candidate's last revision, and on those of its cherry-picks, from before they merged. */
  ownTrials({ own, picks }: Candidate): Trial[] {
    const carriers = [own, ...picks].flat();
    return [own, ...picks].flatMap((commits) => {
      const { pull, head } = commits.at(-1)!;
      const trials = (this.ofPull.get(pull ?? 0) ?? []).map(({ trial }) => trial);
      const last = head ?? trials.findLast(({ run }) => run.head !== null)?.run.head;
      return trials.filter(
        (trial) =>
          (trial.run.pull === null || (trial.run.head ?? last) === last) &&
          !carriers.some((commit) => this.holds(trial, commit)),
      );
    });
  }

  /** The runs that hold a candidate and not its revert, or that ran on it before it merged. */
  count(candidate: Candidate): Tally {
    const carriers = [candidate.own, ...candidate.picks].flat();
    const startOf = ({ sha }: Commit) => this.descents.get(sha)!.start;
    const marks = [...new Set([...carriers, ...candidate.reverts])].sort((a, b) => startOf(a) - startOf(b));
    const sum = tally([...new Set(this.ownTrials(candidate))]);
    // A mark adds the runs below it if it brings the change in, and takes them away if it takes the change out.
    for (const commit of marks) {
      const above = marks.findLast((other) => other !== commit && this.isAfter(commit, other));
      const sign = Number(carriers.includes(commit)) - Number(above !== undefined && carriers.includes(above));
      const { start, end } = this.descents.get(commit.sha)!;
      sum.hits += sign * (this.totals[end]!.hits - this.totals[start]!.hits);
      sum.clean += sign * (this.totals[end]!.clean - this.totals[start]!.clean);
    }
    return sum;
  }
}
