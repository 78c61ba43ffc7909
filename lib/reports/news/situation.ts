import { linkedIssueOf } from "@/lib/answers/error-issues";
import { findLives, type Life } from "@/lib/answers/lives";
import { distinct, groupBy } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import { findErrorTitles } from "@/lib/db/failures";
import { findTracker } from "@/lib/db/github/issues";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import type { SeriesFacts, Situation } from "@/lib/domain/news/news";
import type { RunWithError } from "@/lib/history";
import type { SeriesName } from "@/lib/judge/status/series";
import { legInWords } from "@/lib/render/words/leg-words";
import { companyInWords, riseInWords } from "@/lib/render/words/regression-words";
import { reportBoard } from "../board/board";
import { historyOf, loadScope, type Scope } from "../board/scope";

/** The board, and what news is made of. */
export async function loadSituation(context: Context, asOf?: number, group?: string) {
  const scope = await loadScope(context, { asOf, group });
  const { board, history, lives: current } = await reportBoard(context, scope);
  const synthetic = new Set(scope.series.flatMap(({ stored }) => (stored.synthetic ? stored.name : [])));
  const isSynthetic = (jobs: readonly string[]) => jobs.some((job) => synthetic.has(job));

  const { linksOfError } = await findTracker();
  const followedIds = Object.keys(current).filter(
    (id) => current[id]!.branches.some(({ fix }) => fix) || linksOfError.has(id),
  );
  const lives = await findLives(context, followedIds, asOf);
  const [titles, inSeries] = [await findErrorTitles(followedIds), scope.history.findInSeries(followedIds)];
  const runsOfNew = history.findRunsWithErrors(board.newErrors.map(({ id }) => id));
  const situation: Situation = {
    jobs: await factsOfSeries(scope),
    newErrors: board.newErrors.map(({ id, title, jobs, firstSeen, lastSeen, issue, onset }, index) => ({
      onset: onset?.text,
      ...{ id, title, jobs, issue, fix: null, synthetic: isSynthetic(jobs) },
      isOfOnePull: isOfOnePull(runsOfNew[index]!),
      firstAt: Date.parse(firstSeen),
      lastAt: Date.parse(lastSeen),
    })),
    followed: lives.map((life, index) => {
      const { id, state, firstAt, lastAt, issues } = life;
      const jobs = distinct(inSeries[index]!.map(({ job }) => job));
      return {
        id,
        state,
        firstAt,
        lastAt,
        jobs,
        fix: fixTitleOf(life),
        onset: board.returned.find((error) => error.id === id)?.onset?.text,
        issue: linkedIssueOf(issues),
        title: titles.get(id) ?? "",
        synthetic: isSynthetic(jobs),
      };
    }),
    regressions: board.regressions.map((item) => ({
      ...{ tests: item.tests, jobs: item.jobs, synthetic: isSynthetic(item.jobs) },
      rise: [riseInWords(item), companyInWords(item), item.onset?.text].filter(Boolean).join(" "),
    })),
    outages: board.outages.map((outage) => ({
      ...outage,
      from: Date.parse(outage.from),
      to: Date.parse(outage.to),
      synthetic: isSynthetic(outage.jobs),
    })),
  };
  return { board, situation, series: scope.live };
}

function isOfOnePull(runs: readonly RunWithError[]): boolean {
  const owners = new Set(runs.map(({ repo, pull }) => (pull === null ? null : `${repo}#${pull}`)));
  return owners.size === 1 && !owners.has(null);
}

const fixTitleOf = ({ fix, fixes }: Life) => fixes.find(({ change }) => change.id === fix)?.change.title ?? null;

/** Stored looks name their streaks by it. */
export const keyOfJob = (name: SeriesName): string =>
  [name.job, name.branch ?? "", ...(legInWords(name) ? [legInWords(name)] : [])].join(" ");

async function factsOfSeries(scope: Scope): Promise<SeriesFacts[]> {
  const { live } = scope;
  const errorIds = live.map(({ failing }) => failing?.errorIds.find((id) => !isUnexplained(id)));
  const titles = await findErrorTitles(errorIds.flatMap((id) => id ?? []));
  const seriesOf = groupBy(live, ({ job }) => job);
  const skippedBy = groupBy(
    await historyOf(scope, live).findStoppedTests(),
    ({ job, wasFailing }) => wasFailing && job,
  );
  return live.map((row, index) => {
    const { job, branch, stored, kind, failing, withoutResult, recovery, isFlapping, lastPassAt } = row;
    const lastFailedAt = (failing ?? recovery?.after)?.lastAt ?? 0;
    return {
      ...{ job, isFlapping, synthetic: stored.synthetic, key: keyOfJob(row), leg: legInWords(row) },
      branch: seriesOf.get(job)!.some((other) => other.branch !== branch) ? branch : null,
      failing: withoutResult
        ? { ...withoutResult, kind: "no-result", lastAt: row.lastAt, pulls: null, errorTitle: null }
        : kind === "failing"
          ? { ...failing!, kind, errorTitle: titles.get(errorIds[index] ?? "") ?? null }
          : null,
      passes: [recovery?.since ?? [], lastPassAt ?? []].flat(),
      stoppedTests:
        skippedBy.get(job)?.filter((test) => test.branch === branch && test.since >= lastFailedAt).length ?? 0,
    };
  });
}
