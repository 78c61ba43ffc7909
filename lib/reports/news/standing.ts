import { distinct, groupBy } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import type { Board } from "@/lib/contracts/board";
import { findErrorTitles } from "@/lib/db/failures";
import { findTracker } from "@/lib/db/github/issues";
import { findFailing } from "@/lib/domain/board/standing";
import type { Track } from "@/lib/domain/board/track";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import type { JobStanding, Standing } from "@/lib/domain/news/detect";
import type { ErrorFacts } from "@/lib/domain/news/news";
import { isCounted } from "@/lib/domain/run/run";
import { listFailing, reportBoard } from "../board/board";
import { loadScope, type Scope } from "../board/scope";
import { changeFinder, leadingFixOf } from "../life/error-fixes";
import { linkedIssueOf } from "../life/error-issues";
import { findLives, type Life } from "../life/lives";

/** A job flaps if so many streaks of failures ended within so many of its latest runs. */
const FLAPPING = { streaks: 3, runs: 20 };

/** The board, and what news is made of. */
export async function loadStanding(context: Context, asOf?: number) {
  const scope = await loadScope(context, { asOf });
  const { board } = await reportBoard(context, scope, listFailing(scope.live));
  const synthetic = new Set(scope.tracks.flatMap((track) => (track.synthetic ? track.job : [])));
  const isSynthetic = (jobs: readonly string[]) => jobs.some((job) => synthetic.has(job));

  const [tracker, changesOf] = [await findTracker(), await changeFinder(context)];
  const followedIds = [...scope.history.findFirstFailures().keys()].filter(
    (id) => changesOf(id).length > 0 || tracker.linksOfError.has(id),
  );
  const lives = await findLives(context, followedIds, asOf);
  const titles = await findErrorTitles(followedIds);
  const standing: Standing = {
    jobs: await standingOfJobs(scope, board),
    newErrors: board.newErrors.map(({ id, title, jobs, firstSeen, lastSeen, issue }) => ({
      ...{ id, title, jobs, issue, fix: null, synthetic: isSynthetic(jobs) },
      isOfOnePull: isOfOnePull(id, scope.live),
      firstAt: Date.parse(firstSeen),
      lastAt: Date.parse(lastSeen),
    })),
    followed: lives.map((life) => {
      const facts = factsOf(life);
      return { ...facts, state: life.state, title: titles.get(life.id) ?? "", synthetic: isSynthetic(facts.jobs) };
    }),
    outages: board.outages.map((outage) => ({
      ...outage,
      from: Date.parse(outage.from),
      to: Date.parse(outage.to),
      synthetic: isSynthetic(outage.jobs),
    })),
  };
  return { board, standing };
}

function isOfOnePull(errorId: string, tracks: readonly Track[]): boolean {
  const owners = new Set<string | null>();
  for (const { repo, runs } of tracks)
    for (const { pull, errorIds } of runs)
      if (errorIds.includes(errorId)) owners.add(pull === null ? null : `${repo}#${pull}`);
  return owners.size === 1 && !owners.has(null);
}

function factsOf(life: Life): Omit<ErrorFacts, "title" | "synthetic"> {
  const { id, courses, issues } = life;
  return {
    id,
    jobs: distinct(courses.map(({ job }) => job)),
    firstAt: courses[0]?.firstAt ?? 0,
    lastAt: courses.reduce((last, { lastAt }) => Math.max(last, lastAt), 0),
    fix: leadingFixOf(life)?.change.title ?? null,
    issue: linkedIssueOf(issues),
  };
}

export const keyOfJob = ({ job, branch }: { job: string; branch: string | null }): string => `${job} ${branch ?? ""}`;

function isFlapping({ runs }: Track): boolean {
  const latest = runs.filter(isCounted).slice(-FLAPPING.runs);
  const ends = latest.filter(({ outcome }, index) => outcome === "passed" && latest[index - 1]?.outcome === "failed");
  return ends.length >= FLAPPING.streaks;
}

async function standingOfJobs({ live }: Scope, { stoppedTests }: Board): Promise<JobStanding[]> {
  const streaks = live.map(findFailing);
  const errorIds = streaks.map((streak) => streak?.errorIds.find((id) => !isUnexplained(id)));
  const titles = await findErrorTitles(errorIds.flatMap((id) => id ?? []));
  const tracksOf = groupBy(live, ({ job }) => job);
  const skippedBy = groupBy(stoppedTests, ({ job, wasFailing }) => wasFailing && job);
  return live.map((track, index) => {
    const { job, branch, synthetic, runs } = track;
    const streak = streaks[index];
    const lastAt = runs.findLast(({ outcome }) => outcome === "failed")?.at ?? 0;
    return {
      ...{ job, synthetic, key: keyOfJob(track), branch: tracksOf.get(job)!.length > 1 ? branch : null },
      failing: streak ? { ...streak, lastAt, errorTitle: titles.get(errorIds[index] ?? "") ?? null } : null,
      isFlapping: isFlapping(track),
      passes: runs.flatMap(({ outcome, at }) => (outcome === "passed" ? at : [])),
      stoppedTests: skippedBy.get(job)?.filter(({ since }) => Date.parse(since) >= lastAt).length ?? 0,
    };
  });
}
