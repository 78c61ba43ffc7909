import fc from "fast-check";
import { expect, test } from "vitest";
import { Numbering } from "@/lib/base/numbering";
import { DAY } from "@/lib/base/time";
import { findOnset, findSharedOnset } from "@/lib/domain/failure/shared-breakage";
import { decodeCells, diagnoseResults, encodeCells } from "@/lib/domain/failure/test-history";
import { UNKNOWN_REVISION } from "@/lib/domain/run/run";
import { judgeDuration } from "@/lib/domain/run/slow-runs";
import { openSeries, failureAt } from "@/lib/history/columns";
import { condense } from "@/lib/history/condense";

/** One test's daily runs: `.` passed, `F` failed, `k` flaky in its run, `x` absent from a failed run, `-` absent from a
 * passed one. `commits`, `pulls` and `heads` have a character for each run. By default every run has its own commit. */
function historyOf({ marks, commits, pulls, heads = pulls, branch = null }) {
  const runs = [...marks].map((mark, index) => ({
    ...UNKNOWN_REVISION,
    id: index,
    buildId: String(index),
    labels: {},
    at: index * DAY,
    branch,
    outcome: "Fx".includes(mark) ? "failed" : "passed",
    commit: commits?.[index] ?? `commit-${index}`,
    pull: pulls ? Number(pulls[index]) : null,
    head: heads?.[index] ?? null,
  }));
  const where = (wanted, valueOf) =>
    new Map(runs.flatMap(({ id }) => (wanted.includes(marks[id]) ? [[id, valueOf(id)]] : [])));
  const [stored] = condense({
    runs,
    casesOfRun: where(".Fk", () => [1]),
    failuresOfRun: where("Fk", (id) => [{ caseId: 1, flaky: marks[id] === "k", errorId: "error" }]),
    lostLists: new Set(),
    cases: new Map([[1, { testId: "test", name: "test" }]]),
    labelsOfTest: () => ({}),
  });
  const series = openSeries(stored, new Numbering(), 0);
  const failures = stored.failures.place.map((_, index) => failureAt(series, index));
  return { series, start: 0, end: runs.length, failures };
}

function diagnose(row) {
  const { series, ...history } = historyOf(row);
  const { presence } = history.failures[0].test;
  const { kind, evidence, since } = diagnoseResults({
    ...history,
    outcomes: series.outcomes,
    listings: series.listings,
    presence,
  });
  return [kind, evidence ?? since].join(" ").trim();
}

test.each([
  { name: "failing ever since a run", marks: "......FFF", is: "broken 6" },
  { name: "failing from the start", marks: "FFFF", is: "broken 0" },
  { name: "a streak across a run that was cut short", marks: "....FxFF", is: "broken 4" },
  { name: "a streak after an earlier flake", marks: ".k......FFFF", is: "broken 8" },
  { name: "a streak on an unchanged commit", marks: "....FFFF", commits: "aaaaaaaa", is: "broken 4" },
  { name: "a streak over several PRs", marks: "...FFF", pulls: "123456", is: "broken 3" },
  { name: "two failures at the end", marks: "......FF", is: "rare" },
  { name: "a streak that its usual rate explains", marks: "F.FF.F.F.FFF", is: "intermittent" },
  { name: "a streak on one PR", marks: "...FFF", pulls: "123444", heads: "abcdef", is: "intermittent" },
  { name: "a streak, then removed from a job that passes", marks: "...FFF--", is: "intermittent" },
  { name: "a pass, then only failures on that commit", marks: "...FF", commits: "abccd", is: "rare" },
  { name: "a retry that passed", marks: "..k..", is: "flaky same-run" },
  { name: "both results on one commit", marks: "..F..", commits: "abccd", is: "flaky same-revision" },
  { name: "both on one base and head", marks: ".F.", commits: "aaa", pulls: "122", is: "flaky same-revision" },
  { name: "both on one head, but two bases", marks: ".F.", commits: "aab", pulls: "122", is: "flaky same-head" },
  { name: "a failure that the next push mended", marks: ".F.", commits: "aaa", pulls: "122", heads: "abc", is: "rare" },
  { name: "one outage", marks: "...FFFF...", is: "recovered" },
  { name: "one outage on an unchanged commit", marks: "...FFFF...", commits: "aaaaaaaaaa", is: "recovered" },
  { name: "one outage that PRs retested", marks: ".FFF...", commits: "aaaaaaa", pulls: "1234234", is: "recovered" },
  { name: "an outage and a retry that passed", marks: ".k.FFFF...", is: "flaky same-run" },
  { name: "an outage and a stray failure", marks: ".F.FFFF...", commits: "aaaaaaaaaa", is: "flaky same-revision" },
  { name: "an outage with passes in it", marks: `...FFFF.FFFF${".".repeat(10)}`, is: "recovered" },
  { name: "an outage, and a stray failure long after", marks: `..FFFFFFFF${".".repeat(30)}F..`, is: "recovered" },
  { name: "an outage, and failures soon after", marks: `..FFFFFFFF${".....F".repeat(2)}..`, is: "intermittent" },
  { name: "an outage in a job with no JUnit for a pass", marks: `---FFFxF-FFF${"-".repeat(10)}`, is: "recovered" },
  { name: "an outage, and then no more of the test", marks: `...FFFFFF${"-".repeat(10)}`, is: "intermittent" },
  { name: "scattered failures", marks: ".F..F...F.", is: "intermittent" },
  { name: "three failures in a hundred", marks: `F${".".repeat(32)}`.repeat(3), is: "rare" },
  { name: "a rare failure that is reported only then", marks: `F${"-".repeat(32)}`.repeat(3), is: "rare" },
  { name: "failing half the time that it runs", marks: `${"-".repeat(90)}F.F.F.`, is: "intermittent" },
])("$name is $is", (row) => expect(diagnose(row)).toBe(row.is));

test("cells survive their encoding", () => {
  expect(encodeCells(Uint8Array.of(1, 1, 2, 0, 0, 0, 3))).toBe("p2f1n3k1");
  fc.assert(
    fc.property(fc.uint8Array({ max: 3 }), (cells) => void expect(decodeCells(encodeCells(cells))).toEqual(cells)),
    { seed: 2 },
  );
});

test.each([
  { name: "an onset on two branches in a day", main: "....EEE", old: ".....EE", day: 4 },
  { name: "an onset in the newest run of each", main: "....E", old: "....E", day: 4 },
  { name: "an onset on one branch", main: "....EEE", old: ".......", day: null },
  { name: "onsets a week apart", main: "...EEEEEEEEEE", old: "..........EEE", day: null },
  { name: "a flake that both branches saw once", main: "....E....", old: "....E....", day: null },
  { name: "an error as old as the records", main: "EEEEE", old: "EEEEE", day: null },
])("shared breakage: $name", ({ day, ...branches }) => {
  const onsets = ["main", "old"]
    .map((branch) => historyOf({ branch, marks: branches[branch].replaceAll("E", "F") }))
    .filter(({ failures }) => failures.length > 0)
    .map(({ series, failures, ...range }) => {
      const place = findOnset(
        { ...range, counted: series.counted },
        failures.map(({ place }) => place),
      );
      return place === null ? null : { at: place * DAY, branch: series.branch };
    });
  expect(findSharedOnset(onsets)).toEqual(day && { at: day * DAY, branches: ["main", "old"] });
});

/** Median 100 and MAD 10, so the limit is 100 + 3.5 × 1.4826 × 10 = 151.9. */
const SPREAD = [80, 90, 90, 100, 100, 110, 110, 120];

test.each([
  { name: "just within the spread", seconds: 151, baseline: SPREAD, outlier: false },
  { name: "just beyond the spread", seconds: 152, baseline: SPREAD, outlier: true },
  { name: "9% over a job that never varies", seconds: 109, baseline: Array(8).fill(100), outlier: false },
  { name: "11% over a job that never varies", seconds: 111, baseline: Array(8).fill(100), outlier: true },
  { name: "far over only seven passes", seconds: 900, baseline: SPREAD.slice(1), outlier: false },
  { name: "of unknown length", seconds: null, baseline: SPREAD, outlier: false },
])("a run $name is slow: $outlier", ({ seconds, baseline, outlier }) => {
  expect(judgeDuration(seconds, baseline).outlier).toBe(outlier);
});
