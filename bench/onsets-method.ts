import { groupBy } from "@/lib/base/collections";
import { DAY, HOUR } from "@/lib/base/time";
import { CommitGraph, readCommitMessage, type Commit } from "@/lib/domain/run/commit";
import type { HistoryRun } from "@/lib/domain/run/history";
import { bisect } from "@/lib/domain/run/presence";
import { judgeOnset } from "@/lib/judge/onset/judge-onset";
import { seededRandom } from "../tests/support/random";
import { inventJob, inventRun, withTest } from "./invented-runs";

const REPO = "synthetic/repo";
const ERROR = "error";
const [BEGINS, ENDS] = [40 * DAY, 70 * DAY];
const RELEASE = "release-1";

/** Merges on main, and runs of each branch's periodic, in a day. */
export const PACES = {
  slow: { merges: 0.3, runs: 1 },
  daily: { merges: 1.5, runs: 2 },
  busy: { merges: 8, runs: 12 },
};
export type Pace = keyof typeof PACES;
export type Cause = "pull" | "outside" | "old-flake";
type Random = () => number;

/** Runs inherit from these, since copying them would take most of the time. */
const [HIT, CLEAN] = [ERROR, null].map((error) => inventRun(0, { repo: REPO, ...withTest(error) })) as [
  HistoryRun,
  HistoryRun,
];

const shaOf = (number: number) => number.toString(16).padStart(7, "0").padEnd(40, "0");
const headOf = (pull: number) => shaOf(1e6 + pull);

/** A repo's two branches. Each commit is read from a message as GitHub would have written it. */
function inventCommits(random: Random, pace: Pace) {
  const squashes = random() < 0.5;
  const lines: Record<string, (Commit & { carries: number })[]> = { main: [], [RELEASE]: [] };
  function merge(branch: string, at: number, pull: number, original = pull) {
    const title = `${original === pull ? "" : `[${branch}] `}Change ${original}`;
    const from = original === pull ? "topic" : `cherry-pick-${original}-to-${branch}`;
    const message = squashes ? `${title} (#${pull})` : `Merge pull request #${pull} from fork/${from}\n\n${title}`;
    const [parent, head] = [lines[branch]!.at(-1)?.sha ?? null, squashes ? null : headOf(pull)];
    const facts = { repo: REPO, sha: shaOf(pull), parent, at, head, isAttributed: true, files: null };
    lines[branch]!.push(Object.assign(facts, readCommitMessage(message), { carries: original }));
  }
  merge("main", 0, 1);
  merge(RELEASE, 0, 2);
  const picks = [];
  for (let [at, pull] = [0, 3]; (at -= (Math.log(random()) * DAY) / PACES[pace].merges) < ENDS; pull += 2) {
    merge("main", at, pull);
    if (random() < 0.2) picks.push({ at: at + (0.1 + 3 * random()) * DAY, pull });
  }
  for (const { at, pull } of picks.sort((a, b) => a.at - b.at)) merge(RELEASE, at, pull + 1, pull);
  return lines;
}

/** One history, as it stood at its third to sixth hit, where a PR's retests count once. `null` if it had too few. */
export function inventOnset(random: Random, pace: Pace, cause: Cause) {
  const lines = inventCommits(random, pace);
  const merged = lines.main!.filter(({ at }) => at >= BEGINS && at < BEGINS + 10 * DAY);
  const culprit = cause === "pull" ? merged[Math.floor(random() * merged.length)]?.pull : undefined;
  if (cause === "pull" && !culprit) return null;
  const moment = BEGINS + 10 * DAY * random();
  const rate = cause === "old-flake" ? 0.02 + 0.1 * random() : [0.3, 0.5, 0.8, 1][Math.floor(4 * random())]!;

  const arrivals = new Map(
    Object.entries(lines).map(([branch, line]) => [branch, line.find(({ carries }) => carries === culprit)?.at]),
  );
  let serial = 0;
  function run(at: number, branch: string, pull: number | null): HistoryRun {
    const line = lines[branch]!;
    const tip = line[bisect(line.length, (index) => line[index]!.at > at) - 1]!;
    const holdsCulprit = pull === culprit || at >= (arrivals.get(branch) ?? Infinity);
    const isExposed = cause === "pull" ? holdsCulprit : cause === "old-flake" || at >= moment;
    const own = { id: ++serial, at, branch, commit: tip.sha, pull, head: pull === null ? null : headOf(pull) };
    return Object.assign(Object.create(isExposed && random() < rate ? HIT : CLEAN) as HistoryRun, own);
  }
  const periodic = (branch: string) => {
    const [gap, phase] = [DAY / PACES[pace].runs, random()];
    return Array.from({ length: ENDS / gap - 1 }, (_, index) => run((index + phase) * gap, branch, null));
  };
  // A PR is retested until it passes. One that fails every time merges only where the job is optional, after three tries.
  const presubmit = () =>
    lines.main!.slice(1).flatMap(({ at, pull }) => {
      const tries = [run(Math.max(1, at - 6 * HOUR), "main", pull)];
      while (tries.at(-1)!.outcome === "failed" && tries.length < 3)
        tries.push(run(tries.at(-1)!.at + HOUR, "main", pull));
      return tries;
    });
  const jobs = [
    periodic("main"),
    ...(random() < 0.5 ? [periodic(RELEASE)] : []),
    ...(random() < 0.5 ? [presubmit()] : []),
  ];

  const isHit = ({ outcome }: HistoryRun) => outcome === "failed";
  const all = jobs
    .flat()
    .filter(isHit)
    .sort((a, b) => a.at - b.at);
  const hits = [...groupBy(all, ({ id, pull }) => pull ?? -id).values()].map(([first]) => first!);
  const now = hits[2 + Math.floor(4 * random())]?.at;
  if (now === undefined) return null;
  const seen = jobs
    .map((runs) => runs.filter(({ at }) => at <= now).sort((a, b) => a.at - b.at))
    .filter((runs) => runs.some(isHit));
  const graph = new CommitGraph(Object.values(lines).flat());
  const onset = judgeOnset({
    ...{ errorId: ERROR, returnedAt: null, fixedAt: [], failingFile: null },
    jobs: seen.map((runs, index) => inventJob(`job-${index}`, runs)),
    graphs: new Map([[REPO, graph]]),
  })!;

  // What a compare link shows, in the first periodic that had it, or else in the presubmit.
  const first = hits.find(({ at, pull }) => at <= now && pull === null) ?? hits[0]!;
  const own = seen.find((runs) => runs.includes(first))!;
  const pass = own.findLast((one) => one.at < first.at && !isHit(one));
  const between = lines[first.branch!]!.filter(({ at }) => pass && at > pass.at && at <= first.at);
  const carrying = Object.values(lines).flatMap((line) => line.filter(({ carries }) => carries === culprit));
  return {
    onset,
    isCulprit: ({ pull }: { pull: number | null }) => carrying.some((commit) => commit.pull === pull),
    isInCompare: between.some(({ carries }) => carries === culprit),
  };
}

/** Counts the judge's answers to so many histories of each cause. */
export function simulateOnsets(pace: Pace, trials: number, seed = 1) {
  const random = seededRandom(seed);
  const counts = {
    culprits: 0,
    inFirstThree: 0,
    inCompare: 0,
    named: 0,
    misnamed: 0,
    cleared: 0,
    miscleared: 0,
    outside: 0,
    told: 0,
  };
  for (const cause of ["pull", "outside", "old-flake"] as const) {
    for (let done = 0; done < trials;) {
      const invented = inventOnset(random, pace, cause);
      if (!invented) continue;
      done++;
      const { onset, isCulprit, isInCompare } = invented;
      const [isNamed, isCleared] = [onset.kind === "pull", onset.kind === "outside" || onset.kind === "long-standing"];
      const add = (key: keyof typeof counts, isSo: boolean) => (counts[key] += Number(isSo));
      add("culprits", cause === "pull");
      add("inFirstThree", onset.suspects.slice(0, 3).some(isCulprit));
      add("inCompare", isInCompare);
      add("named", isNamed);
      add("misnamed", isNamed && !isCulprit(onset.suspects[0]!));
      add("cleared", isCleared);
      add("miscleared", isCleared && cause === "pull");
      add("outside", cause === "outside");
      add("told", cause === "outside" && onset.kind === "outside");
    }
  }
  return counts;
}
