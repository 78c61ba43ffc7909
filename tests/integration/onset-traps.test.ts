import { expect, test } from "vitest";
import { getJson } from "../support/api";
import { branchFixture, merged } from "../support/branch-fixture";
import { sha } from "../support/github-stand-in";
import { idOf, REPO } from "../support/life-fixture";
import { storeRuns } from "../support/stored-runs";

const ERROR = "the operator is not ready";
const [p, f] = ["p", "f"].map((letter) => (count) => letter.repeat(count));
const FIRST = [81.1, "a", merged(1)];

/** `branches` have commits as `[day, name, fields]`. Each of `series` is `[first day, results, fields]`. */
async function onsetOf(branches, series) {
  const { branch, runsOf, askGitHub } = await branchFixture(ERROR);
  for (const [name, commits] of Object.entries(branches)) branch(name, commits);
  await storeRuns(series.flatMap((one) => runsOf(...one)));
  await askGitHub();
  return (await getJson(`/errors/${idOf(ERROR)}`)).onset;
}

const onPull = (pull, from, results, more = {}) => [
  from,
  results,
  { job: "pull-e2e", pull, head: sha(`head ${pull}`), every: 0.05, ...more },
];
const greenPulls = (count, from, every, more) =>
  Array.from({ length: count }, (_, index) => onPull(100 + index, from + index * every, "p", more));
const causeOn = async (pull) => (await getJson(`/pulls/${REPO}/${pull}`)).jobs[0].results[0].run.diagnosis.cause;
const named = ({ kind, suspects }) => (kind === "pull" ? suspects[0].pull : kind);

test("an episode of two months ago does not explain today's", async () => {
  const main = [
    [31, "a", merged(1)],
    [39.9, "c", merged(3, "Rework")],
    [41.9, "d", merged(4, 'Revert "Rework"', "revert-3-topic")],
  ];
  expect(named(await onsetOf({ main }, [[30, p(20) + f(4) + p(106) + f(6), { every: 0.5 }]]))).toBe("outside");
});

test("a change that is reverted and landed again is still the cause", async () => {
  const main = [
    FIRST,
    [91.9, "c", merged(7, "Rework")],
    [93.4, "d", merged(9, 'Revert "Rework"', "revert-7-topic")],
    [94.4, "e", merged(10, 'Revert "Revert "Rework""', "revert-9-revert-7-topic")],
  ];
  expect(named(await onsetOf({ main }, [[87, p(20) + f(6) + p(4) + f(8)]]))).toBe(7);
});

test("the reverts of an old fix and of its cherry-pick are one cause, though a run on each passed", async () => {
  const branches = {
    main: [FIRST, [94.9, "c", merged(40, 'Revert "Mend"', "revert-30-topic")]],
    "release-1": [
      [81.2, "b", merged(31, "[release-1] Mend")],
      [95.1, "d", merged(41, 'Revert "[release-1] Mend"', "revert-31-topic")],
    ],
  };
  const onset = await onsetOf(branches, [
    [90, p(21) + "fpp".repeat(5)],
    [90.01, p(22) + "fpp".repeat(5), { branch: "release-1" }],
  ]);
  expect(onset.suspects[0]?.pull).toBe(40);
});

test("a backport that is not known as one does not clear the repo", async () => {
  const branches = {
    main: [FIRST, [94.9, "c", { message: "Rework (#7)" }]],
    "release-1": [[95.1, "d", { message: "Rework (backport #7) (#8)" }]],
  };
  const onset = await onsetOf(branches, [
    [90, p(20) + f(8)],
    [90.01, p(21) + f(7), { branch: "release-1" }],
  ]);
  expect(onset.suspects[0].pull).toBe(7);
  expect(onset.kind).not.toBe("outside");
});

test("two PRs that pass apart and fail together do not clear the repo", async () => {
  const onset = await onsetOf({ main: [FIRST, [94.8, "b", merged(6)], [94.9, "c", merged(7)]] }, [
    [90, p(20) + f(8)],
    ...greenPulls(4, 91.01, 1),
    ...[onPull(6, 94.3, "ppp"), onPull(7, 94.31, "ppp"), onPull(200, 96.1, "f"), onPull(201, 96.3, "f")],
  ]);
  expect([onset.kind, onset.suspects.map(({ pull }) => pull).sort()]).toEqual(["suspects", [6, 7]]);
});

test("a PR on a green branch is not excused by another branch's breakage", async () => {
  const release = { branch: "release-1" };
  await onsetOf({ main: [FIRST, [94.9, "c", merged(7)]], "release-1": [] }, [
    ...[[90, p(20) + f(12)], [90.01, p(32), release], onPull(7, 94, "f"), onPull(7, 94.5, "f")],
    ...greenPulls(6, 90.1, 1, release),
    onPull(8, 96.6, "fff", release),
  ]);
  expect(await causeOn(8)).toBe("cant-tell");
});

test("a flake that only one PR has ever had is not a known flake", async () => {
  const revisions = ["fp", "ffp", "ff"].map((results, index) =>
    onPull(7, 95 + index, results, { head: sha(`r${index}`) }),
  );
  await onsetOf({ main: [FIRST] }, [...greenPulls(100, 85.001, 1 / 8), ...revisions]);
  expect(await causeOn(7)).toBe("likely-this-pr");
});
