import { distinct, groupBy } from "@/lib/base/collections";
import type { CommitGraph } from "@/lib/domain/run/commit";
import type { JobHistory } from "@/lib/domain/run/history";
import { findCandidates, type Candidate } from "./candidates";
import { Exposure } from "./exposure";
import { findLanes } from "./lanes";
import type { OnsetJudgement, OnsetKind, OnsetObstacle, OnsetRun } from "./onset";
import { describeSuspect, touchedFile, type Weighed } from "./suspects";
import { byBranch, bySeries, findStretch, tally, whileItLasted, type Stretch, type Trial } from "./trials";
import { weighCauses } from "./weigh";

const NAMED_FROM = 0.9;
/** A PR's own runs come just before its merge, so an outside cause that began then hits them too. At 90%, such PRs were
 * most of those that bench/onsets.ts named wrongly. */
const NAMED_WITH_OWN_HITS = 0.97;
const CLEARED_UP_TO = 0.05;
const MOST_SUSPECTS = 10;
/** The suspects are the fewest changes that hold this much of the changes' share. */
const SUSPECTS_HOLD = 0.95;
/** Where the suspects are too many, only one with this chance is listed. */
const NAMED_AMONG_MANY = 0.02;
/** A setting's changes are counted over so many runs, in so many of the error's jobs. */
const APPROACH = { runs: 10, series: 20 };

export interface OnsetCase {
  errorId: string;
  /** The jobs that have had it. */
  jobs: readonly JobHistory[];
  /** When it last came back, if it did. */
  returnedAt: number | null;
  /** When its fixes merged, less those that did nothing. */
  fixedAt: readonly number[];
  /** By repo in lower case. */
  graphs: ReadonlyMap<string, CommitGraph>;
  failingFile: string | null;
}

type Exposures = ReadonlyMap<string | null, Exposure>;

/** What keeps any commits from telling more, or `null` if they are worth reading. */
export function obstacleOf({ trials }: Stretch): OnsetObstacle | null {
  const hits = trials.filter(({ isHit }) => isHit);
  if (trials[0]!.isHit) return "no-earlier-runs";
  if (hits.length === 1) return "one-hit";
  return hits.every(({ run }) => run.pull !== null && run.pull === hits[0]!.run.pull) ? "one-pull" : null;
}

/** What started an error: a change in its repo, something outside it, or nothing new? `null` if no run had it. */
export function judgeOnset(onsetCase: OnsetCase): OnsetJudgement | null {
  const { errorId, jobs, returnedAt, fixedAt, graphs, failingFile } = onsetCase;
  const stretch = findStretch(errorId, jobs, returnedAt);
  if (!stretch) return null;
  const { trials, from } = stretch;
  const whole = exposuresOf(trials, graphs, from);
  const lasting = whileItLasted(trials, fixedAt);
  const facts = readRuns(lasting, stretch.isReturn);
  const candidates = new Map([...whole].map(([repo, { commits }]) => [repo, findCandidates(commits, from)]));

  const isPlaced = new Set([...whole.values()].flatMap((exposure) => exposure.trials));
  const placed = lasting.filter((trial) => isPlaced.has(trial));
  // A branch whose commits are still to be read may be the one that clears a suspect.
  const firstHits = byBranch(lasting).flatMap((own) => own.find(({ isHit }) => isHit) ?? []);
  const isKnown =
    firstHits.every((hit) => isPlaced.has(hit) || hit.repo === null || hit.run.commit === null) &&
    [facts.firstHit, facts.lastClean].every((one) => placed.some(({ run }) => run.id === one?.runId));
  const obstacle =
    obstacleOf(stretch) ?? (isKnown && !obstacleOf({ ...stretch, trials: placed }) ? null : "no-commits");
  if (obstacle) {
    const nothing = { chances: null, suspects: [], suspectCount: 0 };
    return { ...facts, ...nothing, kind: "unknown", obstacle, lanes: findLanes(trials, whole, []) };
  }

  function weigh(given: readonly Trial[]) {
    const counted = withoutRetests(given, whole, candidates);
    const changes = [...whole].flatMap(([repo, ofAll]) => {
      const own = counted.filter((trial) => trial.repo === repo);
      const exposure = ofAll.narrowedTo(own);
      return candidates
        .get(repo)!
        .filter(({ own: [first] }) => first!.at <= counted.at(-1)!.at)
        .map((candidate) => ({ candidate, exposure, whole: ofAll, exposed: exposure.count(candidate) }));
    });
    const { chances, ofChanges } = weighCauses(
      counted,
      changes.map(({ exposed }) => exposed),
      from,
    );
    const touches = ({ candidate }: Weighed) => Number(touchedFile(candidate, failingFile) !== null);
    const ranked = changes
      .map((change, index): Weighed => ({ ...change, chance: ofChanges[index]! }))
      .sort((a, b) => b.chance - a.chance || touches(b) - touches(a));
    let [suspectCount, held] = [0, 0];
    while (suspectCount < ranked.length && held < SUSPECTS_HOLD * chances.pulls) held += ranked[suspectCount++]!.chance;
    const kind = kindOf(chances, ranked[0], suspectCount);
    const listed = chances.pulls <= CLEARED_UP_TO ? 0 : kind === "pull" ? 1 : Math.min(suspectCount, MOST_SUSPECTS);
    const isWorthNaming = ({ chance }: Weighed) => kind !== "unknown" || chance >= NAMED_AMONG_MANY;
    const suspects = ranked
      .slice(0, listed)
      .filter(isWorthNaming)
      .map((one) => describeSuspect(one, tally(counted), failingFile));
    return { kind, chances, suspects, suspectCount };
  }

  let weighed = weigh(placed);
  // Each branch may have been broken by a change of its own, such as a backport that is not known as one. So unless one
  // commit both passed and failed, the first branch to have the error must clear the repo by itself.
  if (weighed.kind === "outside" && facts.sameCommit.length === 0) {
    const own = byBranch(placed).find((some) => some.some(({ run }) => run.id === facts.firstHit.runId))!;
    if (!obstacleOf({ ...stretch, trials: own })) weighed = weigh(own);
  }
  // The runs since the error ended do tell of its cause, if a suspect's revert is what ended it.
  if (weighed.suspects.some(({ revert }) => revert?.confirms))
    weighed = weigh(trials.filter((one) => isPlaced.has(one)));
  const lanes = findLanes(trials, whole, weighed.suspects);
  return { ...facts, ...weighed, obstacle: weighed.kind === "unknown" ? "too-many" : null, lanes };
}

function kindOf(
  chances: NonNullable<OnsetJudgement["chances"]>,
  likeliest: Weighed | undefined,
  suspects: number,
): OnsetKind {
  const hasOwnHits = likeliest?.exposure.ownTrials(likeliest.candidate).some(({ isHit }) => isHit);
  if (likeliest && likeliest.chance >= (hasOwnHits ? NAMED_WITH_OWN_HITS : NAMED_FROM)) return "pull";
  if (chances.pulls <= CLEARED_UP_TO) return chances.outside >= chances.longStanding ? "outside" : "long-standing";
  return suspects <= MOST_SUSPECTS ? "suspects" : "unknown";
}

function exposuresOf(trials: readonly Trial[], graphs: OnsetCase["graphs"], from: number): Exposures {
  return new Map(
    [...groupBy(trials, ({ repo }) => repo)].flatMap(([repo, own]) => {
      const graph = repo === null ? undefined : graphs.get(repo);
      return graph ? [[repo, Exposure.of(graph, own, from)]] : [];
    }),
  );
}

/** A revision that never merged may have a fault of its own, so its retests must not pass for more hits. And one that
 * merged may clash with what merged beside it, so its passes on an older base count once too. */
function withoutRetests(trials: readonly Trial[], whole: Exposures, candidates: Map<string | null, Candidate[]>) {
  const merged = new Set([...whole].flatMap(([repo, one]) => candidates.get(repo)!.flatMap((c) => one.ownTrials(c))));
  const seen = new Set<string>();
  return trials.filter((trial) => {
    if (trial.run.pull === null || trial.isHit === merged.has(trial)) return true;
    const key = `${trial.repo} ${trial.run.pull} ${trial.isHit}`;
    return !seen.has(key) && Boolean(seen.add(key));
  });
}

const nameRun = ({ job, repo, at, run: { id, branch, commit } }: Trial): OnsetRun => ({
  ...{ runId: id, job, repo, branch, commit, at },
});

/** What the runs show by themselves. */
function readRuns(trials: readonly Trial[], isReturn: boolean) {
  const place = trials.findIndex(({ isHit }) => isHit);
  const [first, earlier] = [trials[place]!, trials.slice(0, place)];
  const isOnBranch = ({ repo, run }: Trial) => repo === first.repo && run.branch === first.run.branch;
  const lastClean =
    earlier.findLast((trial) => trial.leg === first.leg && isOnBranch(trial)) ??
    earlier.findLast(isOnBranch) ??
    earlier.at(-1);
  const approaches = bySeries(trials)
    .map((own) => own.slice(0, own.findIndex(({ isHit }) => isHit) + 1).slice(-APPROACH.runs))
    .filter((own) => own.length > 1)
    .sort((a, b) => a.at(-1)!.at - b.at(-1)!.at);
  const unchanged = approaches.filter((own) => {
    const [clean, hit] = own.slice(-2).map(({ run }) => run);
    const isBranch = [clean!, hit!].every(({ pull, batch }) => pull === null && batch.length === 0);
    return isBranch && hit!.commit !== null && clean!.commit === hit!.commit;
  });
  const pulls = distinct(trials.flatMap(({ run, isHit }) => (isHit ? [run.pull] : [])));
  return {
    isReturn,
    firstHit: nameRun(first),
    lastClean: lastClean ? nameRun(lastClean) : null,
    before: tally(earlier),
    since: tally(trials.slice(place)),
    sameCommit: [...groupBy(unchanged, (own) => own[0]!.run.branch)].map(([branch, [own]]) => ({
      ...{ branch, commit: own!.at(-1)!.run.commit! },
    })),
    onlyPull: pulls.length === 1 ? (pulls[0] ?? null) : null,
    approaches: approaches.slice(0, APPROACH.series).map((own) => own.map(({ run }) => run.id)),
  };
}
