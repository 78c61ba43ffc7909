import { getOrMake } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import type { BreakdownRow } from "@/lib/contracts/breakdown";
import { findErrorTitles } from "@/lib/db/failures";
import { isListed, listsTests } from "@/lib/domain/failure/stopped-tests";
import type { HistoryRun } from "@/lib/domain/run/history";
import { legNamer } from "@/lib/domain/run/legs";
import { loadHistory } from "@/lib/history";
import { VERDICT_OF } from "@/lib/judge/verdict/answer";
import { counterOf, withTests, type Counter } from "@/lib/judge/verdict/counts-as";
import type { ChangeJudgement } from "@/lib/judge/verdict/judgement";
import { entriesOn, type SideName } from "@/lib/judge/verdict/placement";
import { countsOf, sidesOf, tallierOf, type Tally } from "@/lib/judge/verdict/pool";
import { findStoppedTests } from "@/lib/judge/verdict/stopped-tests";
import { TREND_OF, TRENDS, trendOf, type Trend } from "@/lib/judge/verdict/trend";
import { decideVerdict } from "@/lib/stats/verdict";
import type { PlacedJob } from "../change/place-change";
import { nameTests } from "../failure/stopped-tests";

/** Only the commonest errors and tests are counted. */
const MAX_ROWS = 200;

type Hits = Pick<Tally, "hits" | "runs">;
type RunsById = Map<string, Set<HistoryRun>>;

/** The counted runs of both sides. */
function sortOut(placed: PlacedJob) {
  const runsOn = (side: SideName) =>
    entriesOn(side, placed.runs)
      .filter(({ countsAs }) => countsAs !== null)
      .map(({ run }) => run);
  const [before, after] = [runsOn("before"), runsOn("after")];
  const all = before.concat(after);
  const [withError, withTest]: [RunsById, RunsById] = [new Map(), new Map()];
  for (const run of all) {
    for (const { errorId, testId } of run.failures) {
      getOrMake(withError, errorId, () => new Set()).add(run);
      if (testId !== null) getOrMake(withTest, testId, () => new Set()).add(run);
    }
  }
  const [tallyBefore, tallyAfter] = [tallierOf(before), tallierOf(after)];
  const tally = (hits: ReadonlySet<HistoryRun>, countsAs: Counter) => ({
    before: tallyBefore(hits, countsAs),
    after: tallyAfter(hits, countsAs),
  });
  return { before, after, all, withError, withTest, tally };
}

type Sides = ReturnType<typeof sortOut>;

function rowOf(id: string, title: string, before: Hits, after: Hits, trend?: Trend): BreakdownRow {
  const counts = { before: countsOf(before), after: countsOf(after) };
  const verdict = trend === "no-longer-run" ? "no-data" : decideVerdict(counts.before, counts.after);
  const shareOf = ({ hits, runs }: Hits) => ({ hit: hits, runs });
  return {
    id,
    title,
    declared: false,
    before: shareOf(before),
    after: shareOf(after),
    verdict,
    trend: trend ?? trendOf({ ...counts, verdict }),
  };
}

const mostTellingFirst = (rows: BreakdownRow[]) =>
  rows.sort(
    (a, b) =>
      Number(b.declared) - Number(a.declared) ||
      b.before.hit + b.after.hit - (a.before.hit + a.after.hit) ||
      TRENDS.indexOf(a.trend) - TRENDS.indexOf(b.trend) ||
      (a.title < b.title ? -1 : 1),
  );

/** The errors or tests that most runs had: the first so many, and how many more there are. */
function commonest(runsWith: RunsById, first: readonly string[] = []) {
  const ranked = [...runsWith]
    .map(([id, runs]) => ({ id, runs }))
    .sort((a, b) => Number(first.includes(b.id)) - Number(first.includes(a.id)) || b.runs.size - a.runs.size);
  return { top: ranked.slice(0, MAX_ROWS), more: Math.max(0, ranked.length - MAX_ROWS) };
}

/** What became of each error and each failing test, on the sides that the job was given. */
export async function compareErrorsAndTests(context: Context, placed: PlacedJob, judgement?: ChangeJudgement) {
  const sides = sortOut(placed);
  const stopped = new Set(findStoppedTests(placed, null).map(({ id }) => id));
  const [errors, tests] = [
    await compareErrors(placed, sides, stopped, judgement),
    await compareTests(context, placed, sides, stopped),
  ];
  return {
    errors: mostTellingFirst(errors.rows),
    moreErrors: errors.more,
    tests: mostTellingFirst(tests.rows).slice(0, MAX_ROWS),
    moreTests: tests.more,
  };
}

async function compareErrors(
  placed: PlacedJob,
  sides: Sides,
  stopped: ReadonlySet<string>,
  judgement?: ChangeJudgement,
) {
  const declared = judgement?.errorIds ?? [];
  const legOf = legNamer(sides.all);
  const { top, more } = commonest(sides.withError, declared);
  const titles = await findErrorTitles(top.map(({ id }) => id));
  const isSole = top.filter(({ id }) => declared.includes(id)).length === 1;
  const rows = top.map(({ id, runs }): BreakdownRow => {
    const subject = withTests({ errorIds: [id], failures: [] }, [...runs]);
    const own = sides.tally(runs, counterOf(subject, [...runs], { legOf }));
    const wentWithItsTests = subject.testIds.length > 0 && subject.testIds.every((testId) => stopped.has(testId));
    const title = titles.get(id) ?? "";
    // An error in a test that is itself new has no run before that could have had it.
    const isInNewTests = sides.before.length > 0 && own.before.runs === 0;
    const trend = wentWithItsTests ? "no-longer-run" : isInNewTests ? "new" : undefined;
    if (!judgement || !declared.includes(id)) return rowOf(id, title, own.before, own.after, trend);
    const { before, after } = isSole ? sidesOf(placed, true) : own;
    return {
      ...rowOf(id, title, before, after, TREND_OF[judgement.answer]),
      verdict: VERDICT_OF[judgement.answer],
      declared: true,
    };
  });
  return { rows, more };
}

async function compareTests(
  context: Context,
  { job, branch, split }: PlacedJob,
  sides: Sides,
  stopped: ReadonlySet<string>,
) {
  const { top, more } = commonest(sides.withTest);
  const wereListed = sides.before.some(({ listing }) => listsTests(listing));
  const areListed = sides.after.length > 0 && sides.after.every(({ listing }) => isListed(listing));
  const rows = (await nameTests(top)).map(({ id, name, runs: hits }) => {
    const { before, after } = sides.tally(hits, (run) =>
      hits.has(run) ? "hit" : run.hasReached(id) ? "clean" : "unreached",
    );
    return rowOf(
      id,
      name,
      before,
      after,
      stopped.has(id) || (after.runs === 0 && areListed)
        ? "no-longer-run"
        : before.runs === 0 && wereListed
          ? "newly-run"
          : undefined,
    );
  });
  if (sides.before.length === 0 || sides.after.length === 0) return { rows, more };

  // A test that never failed has a row too, if it has stopped running.
  const history = await loadHistory(context, [job], {
    from: sides.before[0]!.at,
    to: sides.after.at(-1)!.at,
    asOf: split.asOf,
  });
  const others = (await history.findStoppedTests())
    .filter(
      (test) =>
        test.branch === (branch ?? test.branch) &&
        test.since >= sides.after[0]!.at &&
        !top.some(({ id }) => id === test.id),
    )
    .map(({ id, name, since, runs: ran }) => {
      const ranAfter = Math.min(ran, sides.after.filter(({ at }) => at < since).length);
      return rowOf(id, name, { hits: 0, runs: ran - ranAfter }, { hits: 0, runs: ranAfter }, "no-longer-run");
    });
  return { rows: [...rows, ...others], more: more + Math.max(0, rows.length + others.length - MAX_ROWS) };
}
