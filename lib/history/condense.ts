import { distinct, groupBy } from "@/lib/base/collections";
import { Numbering } from "@/lib/base/numbering";
import { LISTING, listingOf } from "@/lib/domain/failure/stopped-tests";
import { FLAKE_EVIDENCE } from "@/lib/domain/failure/test-history";
import { evidenceFinder, hasCollapsed } from "@/lib/domain/run/flake-evidence";
import { isPresent, presenceAt, type Presence } from "@/lib/domain/run/presence";
import { isCounted, type Labels, type Run } from "@/lib/domain/run/run";
import { byBranch, findRenaming } from "@/lib/domain/run/stretches";
import { isSuiteNode } from "@/lib/domain/run/test-identity";
import { indexOf, NONE, type StoredSeries } from "./columns";
import { markRuns } from "./marks";
import { findReach } from "./reach";
import { packTexts } from "./texts";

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
  /** The runs whose list of tests an earlier release's retention dropped. */
  lostLists: ReadonlySet<number>;
  cases: ReadonlyMap<number, { testId: string; name: string }>;
  labelsOfTest(name: string): Labels;
}

/** One series for each of the job's branches. */
export function condense(records: JobRecords): StoredSeries[] {
  const attemptOf = ({ pull, head }: Run) => (pull === null || head === null ? null : `${pull} ${head}`);
  const lastAttempts = new Map(records.runs.map((run) => [attemptOf(run), run]));
  const wasRerun = (run: Run) => attemptOf(run) !== null && lastAttempts.get(attemptOf(run)) !== run;
  const [untold, renaming] = [findUntold(records), findRenaming(records.runs)];
  return [...byBranch(records.runs)].map(([branch, runs]) => {
    const contexts = new Numbering<StoredSeries["contexts"][number]>();
    const { tests, ...testColumns } = indexTests({ ...records, runs });
    const outcomes = runs
      .map(({ outcome }) => (outcome === "running" || outcome === "lost" ? "-" : outcome[0]))
      .join("");
    const listings = listingsOf({ ...records, runs });
    const reaches = addReach({ ...records, runs }, { outcomes, listings }, tests, testColumns.presences);
    const series = {
      branch,
      renaming: renaming?.to === branch ? renaming : null,
      runIds: runs.map(({ id }) => id),
      buildIds: packTexts(runs.map(({ buildId }) => buildId)),
      ...indexRevisions(runs),
      storedAt: runs.map(({ storedAt }) => storedAt ?? 0),
      lastStoredAt: runs.reduce(
        (last, run, place) => Math.max(last, (outcomes[place] !== "-" && run.storedAt) || 0),
        0,
      ),
      at: runs.map(({ at }) => at),
      milliseconds: runs.map(({ at, finishedAt }) => Math.max(0, (finishedAt ?? at) - at)),
      outcomes,
      listings,
      reaches,
      pulls: runs.some(({ pull }) => pull !== null) ? runs.map(({ pull }) => pull ?? NONE) : [],
      shifts: null,
      counted: presenceAt([...runs.keys()].filter((place) => isCounted(runs[place]!))),
      contextOf: runs.map(({ id, repo, labels, type, origin }) => {
        const context = { repo, labels, type, origin, isUntold: untold.has(id) };
        return contexts.numberOf(JSON.stringify(context), () => context);
      }),
      contexts: contexts.values,
      batches: Object.fromEntries(
        runs.flatMap(({ batch, type, pull }, place) =>
          batch.length > 0 || (type === "presubmit" && pull === null) ? [[place, batch]] : [],
        ),
      ),
      ...testColumns,
      ...indexFailures({ ...records, runs }, { tests, ...testColumns }, wasRerun),
    };
    return { marks: markRuns(runs, series), ...series };
  });
}

/** The IDs of the runs that were imported without tests, and so cannot show whether they had an error. Their passes are
 * among them, since counting only those would make any error look gone. */
function findUntold({ runs, casesOfRun, lostLists }: JobRecords): Set<number> {
  const imported = runs.filter(({ origin }) => origin === "import");
  const bare = imported.filter(({ id }) => !casesOfRun.has(id) && !lostLists.has(id));
  const has = (outcome: string) => bare.some((run) => run.outcome === outcome);
  // In a full export, only the runs that failed before their first test have none.
  const wereLeftOut = has("passed") || bare.length === imported.length;
  return new Set(wereLeftOut && has("failed") ? bare.map(({ id }) => id) : []);
}

function indexRevisions(runs: readonly Run[]): Pick<StoredSeries, "revisions" | "commits" | "heads"> {
  const revisions = new Numbering<string>();
  const indexesOf = (texts: (string | null)[]) =>
    texts.every((text) => text === null)
      ? []
      : texts.map((text) => (text === null ? NONE : revisions.numberOf(text, () => text)));
  const [commits, heads] = [indexesOf(runs.map(({ commit }) => commit)), indexesOf(runs.map(({ head }) => head))];
  return { commits, heads, revisions: packTexts(revisions.values) };
}

/** Gives each failing test its reach and its newest name, and returns the presences that this takes besides. */
function addReach(
  { runs, failuresOfRun, cases }: JobRecords,
  letters: Pick<StoredSeries, "outcomes" | "listings">,
  tests: ReturnType<typeof indexTests>["tests"],
  presences: readonly Presence[],
): Presence[] {
  const failures = runs.flatMap(({ id }, place) =>
    distinct((failuresOfRun.get(id) ?? []).map(({ caseId }) => cases.get(caseId ?? 0)?.testId)).map((testId) => ({
      testId,
      place,
    })),
  );
  const failuresOf = groupBy(failures, ({ testId }) => testId);
  const listed = [...tests.values()].map(([id, caseId, presence]) => ({
    id,
    name: cases.get(caseId)!.name,
    presence: presences[presence]!,
    failedAt: failuresOf.get(id)?.map(({ place }) => place) ?? [],
  }));
  const reaches = new Numbering<Presence>();
  for (const [id, { reached, newestId }] of findReach(letters, listed)) {
    const test = tests.get(id)!;
    if (reached !== presences[test[2]])
      test[4] = presences.length + reaches.numberOf(JSON.stringify(reached), () => reached);
    if (newestId !== id) test[5] = newestId;
  }
  return reaches.values;
}

function listingsOf({ runs, casesOfRun, lostLists, failuresOfRun, cases }: JobRecords): string {
  const isSpec = (caseId: number | null) => caseId !== null && !isSuiteNode(cases.get(caseId)!.name);
  const specsIn = new Map(distinct(casesOfRun.values()).map((list) => [list, list.filter(isSpec).length]));
  const listings = runs.map(({ id }) => {
    const list = casesOfRun.get(id);
    const failures = (failuresOfRun.get(id) ?? []).filter(({ caseId }) => isSpec(caseId));
    return list ? listingOf(specsIn.get(list)!, failures.length) : lostLists.has(id) ? LISTING.lost : LISTING.noReport;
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
    tests.set(testId, [testId, test.caseId, presence, group, presence]);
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
): Pick<StoredSeries, "errorIds" | "failingTests" | "failures" | "index"> {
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
  const isCasualty = ({ flaky, test }: (typeof failures)[number]) =>
    test && !flaky && isSpec(test[1]) && presences[test[2]]!.totals.at(-1)! > failuresOfTest.get(test)!.length;
  const casualties = failures
    .filter(isCasualty)
    .map(({ run, place, test }) => ({ run, passedOnSameCode: Boolean(evidenceOfTest.get(test)!(place)) }));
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
  const columns = {
    place: failures.map(({ place }) => place),
    error: failures.map(({ errorId }) => errorIds.numberOf(errorId, () => errorId)),
    test: failures.map(({ test }) => (test ? failingTests.numberOf(test, () => test) : NONE)),
    droppedTest: failures.map(({ dropped }) => (dropped ? failingTests.numberOf(dropped, () => dropped) : NONE)),
    evidence: failures.map(({ place, flaky, test }) => {
      const evidence = flaky ? "same-run" : evidenceOfTest.get(test)?.(place);
      return evidence ? FLAKE_EVIDENCE.indexOf(evidence) : NONE;
    }),
    collapsed: failures.map(({ run, flaky }) => Number(!flaky && collapsed.has(run))),
    casualtyOf: failures.map((one) => (collapsed.has(one.run) && isCasualty(one) ? specsRun(one.run) : 0)),
    wasRerun: failures.map(({ run }) => Number(wasRerun(run))),
  };
  const index = indexOf(columns, errorIds.values.length, failingTests.values.length);
  return { errorIds: errorIds.values, failingTests: failingTests.values, failures: columns, index };
}
