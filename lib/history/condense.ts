import { distinct, groupBy } from "@/lib/base/collections";
import { NONE, type StoredSeries } from "./columns";
import { Numbering } from "@/lib/base/numbering";
import { isPresent, presenceAt } from "@/lib/domain/run/presence";
import { isCounted, type Labels, type Run } from "@/lib/domain/run/run";
import { byBranch } from "@/lib/domain/run/stretches";
import { evidenceFinder, hasCollapsed } from "@/lib/domain/run/flake-evidence";
import { isSuiteNode } from "@/lib/domain/run/test-identity";
import { LISTING, listingOf } from "@/lib/domain/failure/stopped-tests";
import { FLAKE_EVIDENCE } from "@/lib/domain/failure/test-history";

interface Failure {
  caseId: number | null;
  flaky: boolean;
  errorId: string;
}

/** What is stored of one job. */
export interface JobRecords {
  /** Oldest first. */
  runs: readonly Run[];
  failuresOfRun: ReadonlyMap<number, readonly Failure[]>;
  /** Runs that ran the same tests share one list. */
  casesOfRun: ReadonlyMap<number, readonly number[]>;
  cases: ReadonlyMap<number, { testId: string; name: string }>;
  labelsOfTest(name: string): Labels;
}

/** One series for each of the job's branches. */
export function condense(records: JobRecords): StoredSeries[] {
  const attemptOf = ({ pull, head }: Run) => (pull === null || head === null ? null : `${pull} ${head}`);
  const lastAttempts = new Map(records.runs.map((run) => [attemptOf(run), run]));
  const wasRerun = (run: Run) => attemptOf(run) !== null && lastAttempts.get(attemptOf(run)) !== run;
  return [...byBranch(records.runs)].map(([branch, runs]) => {
    const contexts = new Numbering<StoredSeries["contexts"][number]>();
    const { tests, ...testColumns } = indexTests({ ...records, runs });
    return {
      branch,
      runIds: runs.map(({ id }) => id),
      at: runs.map(({ at }) => at),
      milliseconds: runs.map(({ at, finishedAt }) => Math.max(0, (finishedAt ?? at) - at)),
      outcomes: runs.map(({ outcome }) => (outcome === "running" || outcome === "lost" ? "-" : outcome[0])).join(""),
      listings: listingsOf({ ...records, runs }),
      pulls: runs.some(({ pull }) => pull !== null) ? runs.map(({ pull }) => pull ?? NONE) : [],
      shifts: null,
      counted: presenceAt([...runs.keys()].filter((place) => isCounted(runs[place]!))),
      contextOf: runs.map(({ repo, labels }) =>
        contexts.numberOf(`${repo} ${JSON.stringify(labels)}`, () => ({ repo, labels })),
      ),
      contexts: contexts.values,
      batches: Object.fromEntries(
        runs.flatMap(({ batch, type, pull }, place) =>
          batch.length > 0 || (type === "presubmit" && pull === null) ? [[place, batch]] : [],
        ),
      ),
      ...testColumns,
      ...indexFailures({ ...records, runs }, { tests, ...testColumns }, wasRerun),
    };
  });
}

function listingsOf({ runs, casesOfRun, failuresOfRun, cases }: JobRecords): string {
  const isSpec = (caseId: number | null) => caseId !== null && !isSuiteNode(cases.get(caseId)!.name);
  const specsIn = new Map(distinct(casesOfRun.values()).map((list) => [list, list.filter(isSpec).length]));
  const listings = runs.map(({ id }) => {
    const list = casesOfRun.get(id);
    const failures = (failuresOfRun.get(id) ?? []).filter(({ caseId }) => isSpec(caseId));
    return list ? listingOf(specsIn.get(list)!, failures.length) : LISTING.noReport;
  });
  return listings.join("");
}

/** Tests that are in the same lists ran in the same runs, and so share a presence. */
function indexTests({ runs, casesOfRun, failuresOfRun, cases, labelsOfTest }: JobRecords) {
  const lists = [...groupBy(runs.keys(), (place) => casesOfRun.get(runs[place]!.id))];
  lists.sort(([, a], [, b]) => a.at(-1)! - b.at(-1)!);
  const found = new Map<string, { caseId: number; lists: number[] }>();
  lists.forEach(([caseIds = []], list) => {
    for (const caseId of caseIds) {
      const { testId } = cases.get(caseId)!;
      const test = found.get(testId);
      if (test?.lists.at(-1) === list) continue;
      if (!test) found.set(testId, { caseId, lists: [list] });
      else {
        test.caseId = caseId;
        test.lists.push(list);
      }
    }
  });

  const listed = found.size;
  // A failure outlives its run's list of tests, so its test may be in no list.
  for (const { caseId } of runs.flatMap(({ id }) => failuresOfRun.get(id) ?? [])) {
    const testId = cases.get(caseId ?? 0)?.testId;
    if (caseId !== null && testId && !found.has(testId)) found.set(testId, { caseId, lists: [] });
  }

  const presences = new Numbering<StoredSeries["presences"][number]>();
  const labelled = new Numbering<StoredSeries["labelled"][number]>();
  const tests = new Map<string, StoredSeries["failingTests"][number]>();
  for (const [testId, test] of found) {
    const presence = presences.numberOf(test.lists.join(), () =>
      presenceAt(Int32Array.from(test.lists.flatMap((list) => lists[list]![1])).sort()),
    );
    const labels = labelsOfTest(cases.get(test.caseId)!.name);
    const group =
      Object.keys(labels).length === 0
        ? NONE
        : labelled.numberOf(`${presence} ${JSON.stringify(labels)}`, () => ({ labels, presence, tests: 0 }));
    if (group !== NONE) labelled.values[group]!.tests++;
    tests.set(testId, [testId, test.caseId, presence, group]);
  }
  return {
    tests,
    caseIds: [...tests.values()].slice(0, listed).map(([, caseId]) => caseId),
    presenceOf: [...tests.values()].slice(0, listed).map(([, , presence]) => presence),
    presences: presences.values,
    labelled: labelled.values,
  };
}

function indexFailures(
  { runs, failuresOfRun, casesOfRun, cases }: JobRecords,
  { tests, presences }: ReturnType<typeof indexTests>,
  wasRerun: (run: Run) => boolean,
): Pick<StoredSeries, "errorIds" | "failingTests" | "failures"> {
  const failures = runs.flatMap((run, place) => {
    const counted = new Set<unknown>();
    // A test counts once in a run, by its worst result.
    const worstFirst = (failuresOfRun.get(run.id) ?? []).toSorted((a, b) => Number(a.flaky) - Number(b.flaky));
    return worstFirst.map(({ caseId, flaky, errorId }) => {
      const test = tests.get(cases.get(caseId ?? 0)?.testId ?? "");
      const counts = test && isPresent(presences[test[2]]!, place) && !counted.has(test);
      counted.add(test);
      return { run, place, flaky, errorId, test: counts ? test : undefined, dropped: counts ? undefined : test };
    });
  });
  const findEvidence = evidenceFinder(runs);
  const failuresOfTest = groupBy(failures, ({ test }) => test);
  const evidenceOfTest = new Map(
    [...failuresOfTest].map(([test, own]) => [
      test,
      test && findEvidence(presences[test[2]]!, new Set(own.map(({ place }) => place))),
    ]),
  );
  const isSpec = (caseId: number) => !isSuiteNode(cases.get(caseId)!.name);
  const casualties = failures.flatMap(({ run, place, flaky, test }) =>
    test && !flaky && isSpec(test[1]) && presences[test[2]]!.totals.at(-1)! > failuresOfTest.get(test)!.length
      ? { run, passedOnSameCode: Boolean(evidenceOfTest.get(test)!(place)) }
      : [],
  );
  const specsIn = new Map<readonly number[], number>();
  function specsRun({ id }: Run): number {
    const list = casesOfRun.get(id)!;
    if (!specsIn.has(list)) specsIn.set(list, list.filter(isSpec).length);
    return specsIn.get(list)!;
  }
  const collapsed = new Set(
    [...groupBy(casualties, ({ run }) => run)].flatMap(([run, own]) =>
      hasCollapsed(own, () => specsRun(run)) ? run : [],
    ),
  );
  const errorIds = new Numbering<string>();
  const failingTests = new Numbering<StoredSeries["failingTests"][number]>();
  return {
    errorIds: errorIds.values,
    failingTests: failingTests.values,
    failures: {
      place: failures.map(({ place }) => place),
      error: failures.map(({ errorId }) => errorIds.numberOf(errorId, () => errorId)),
      test: failures.map(({ test }) => (test ? failingTests.numberOf(test, () => test) : NONE)),
      droppedTest: failures.map(({ dropped }) => (dropped ? failingTests.numberOf(dropped, () => dropped) : NONE)),
      evidence: failures.map(({ place, flaky, test }) => {
        const evidence = flaky ? "same-run" : evidenceOfTest.get(test)?.(place);
        return evidence ? FLAKE_EVIDENCE.indexOf(evidence) : NONE;
      }),
      collapsed: failures.map(({ run, flaky }) => Number(!flaky && collapsed.has(run))),
      pull: failures.map(({ run }) => run.pull ?? NONE),
      wasRerun: failures.map(({ run }) => Number(wasRerun(run))),
    },
  };
}
