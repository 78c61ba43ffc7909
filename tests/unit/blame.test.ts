import { expect, test } from "vitest";
import { errorOf } from "@/lib/domain/failure/describe-error";
import { ENDINGS } from "@/lib/domain/failure/failure-label";
import { ADVICE_OF, advise } from "@/lib/domain/pull/advice";
import { blame, NO_TRACE } from "@/lib/domain/pull/blame";
import { BRANCH, OWN } from "@/lib/domain/pull/counted-runs";
import { followError } from "@/lib/domain/pull/error-history";
import { newestRevision } from "@/lib/domain/pull/revisions";
import { rerunCommandsFor } from "@/lib/reports/pull/pull-verdicts";
import { seededRandom } from "../support/random";

const HOUR = 3_600_000;
const ERRORS = { "?": [NO_TRACE], "!": [errorOf(ENDINGS.conflict).id], "+": ["b", "x"], "&": ["a", "x"], ".": [] };

/**
 * A job's history, a word for each PR and a `step` for each run. A dot passes, a letter is an error, `c` is a compiler's,
 * `e` is an eviction, and a slash is a new push. The word in brackets is the PR in question, and `^` in it
 * moves its base.
 * `periodic` has a run and a commit for each character, and ends `periodicAgo` hours before that PR's first run.
 */
function judge({ job, periodic = "", periodicAgo = 0, step = HOUR }) {
  let builds = 0;
  const attempt = (letter, rest) => ({
    buildId: String(++builds),
    outcome: letter === "." ? "passed" : "failed",
    errors: ERRORS[letter] ?? [letter],
    failures: [],
    survived: [],
    countsAs: (id) => (letter === "." ? "clean" : (ERRORS[letter] ?? [letter]).includes(id) ? "hit" : "unreached"),
    ...rest,
  });
  const home = [];
  for (const [index, word] of job.split(" ").entries()) {
    const owner = word.startsWith("[") ? OWN : `#${index}`;
    let [pushes, base] = [0, 0];
    for (const letter of word.replace(/[[\]]/g, "")) {
      if (letter === "/") pushes++;
      else if (letter === "^") base++;
      else home.push(attempt(letter, { at: home.length * step, owner, revision: `${pushes}`, commit: `${base}` }));
    }
  }
  // The job was failing wherever three PRs in a row had an error.
  for (const streak of home
    .map(({ outcome }, at) => (outcome === "passed" ? "|" : `${at},`))
    .join("")
    .split("|")) {
    const runs = streak
      .split(",")
      .filter(Boolean)
      .map((at) => home[at]);
    const isShared = (id) =>
      new Set(runs.filter(({ errors }) => errors.includes(id)).map(({ owner }) => owner)).size >= 3;
    for (const run of runs) run.sharedErrors = run.errors.filter(isShared);
  }
  const own = home.filter(({ owner }) => owner === OWN);
  const twin = [...periodic].map((letter, index) => {
    const at = own[0].at + (index - periodic.length + 0.5 - periodicAgo) * HOUR;
    return attempt(letter, { at, owner: BRANCH, revision: `${index}`, commit: `${index}` });
  });
  return blame(
    own.findLast(({ outcome }) => outcome === "failed"),
    {
      home,
      historyOf: (id) => followError(id, [home, twin]),
      isCompilers: (id) => id === "c",
      isEviction: (id) => id === "e",
      isConflict: () => false,
    },
  );
}

const green = (runs) => Array(runs).fill(".").join(" ");
const HEALTHY = `${green(5)} a. ${green(9)} a. ${green(9)} a. ${green(5)}`;
const FLAKY = "aaa. aaaa. aa. aaaaa. aaaa. aaaaaa.";
const CALM = ".".repeat(20);
const [MINE, FLAKE, BROKEN, UNSURE] = ["likely-this-pr", "known-flake", "broken-for-everyone", "cant-tell"];

test.each([
  ["an error that reruns have cured is a flake", `${HEALTHY} [a]`, { cause: FLAKE, proofs: 3 }],
  ["also the second time", `${HEALTHY} [aa]`, { cause: FLAKE }],
  ["but five times is too many for a rare flake", `${HEALTHY} [aaaaa]`, { cause: MINE, times: 5 }],
  ["and usual for a common one", `${FLAKY} [aaaaa]`, { cause: FLAKE }],
  ["a flake that some cure by pushing is still a flake", `a/. a/. ${HEALTHY} [a]`, { cause: FLAKE }],
  ["others' having an error is no proof", `${HEALTHY} x . x . x . [x]`, { cause: UNSURE, why: "unproven" }],
  ["a pass after an outage is no proof", `${HEALTHY} b b b b. ${green(5)} [b]`, { cause: UNSURE }],
  ["a proof two months old has lapsed", `x. ${green(1500)} [x]`, { cause: UNSURE, why: "unseen" }],
  ["the PR's own pass is proof", `${HEALTHY} [xx.]`, { cause: FLAKE, why: "passed-since" }],
  ["an error that only pushes cure is the PR's", `${HEALTHY} g/. g/. . g/. [g]`, { cause: MINE, pulls: 3 }],
  ["also when the last PR has it too", `${HEALTHY} g/. . . g/. . g [g]`, { cause: MINE }],
  ["one push may have been a rerun", `${HEALTHY} g/. [g]`, { cause: UNSURE }],
  ["unless a rerun had failed first", `${HEALTHY} gg/. [g]`, { cause: MINE }],
  ["one stray pass does not make a flake of it", `g. ${"g/. . . ".repeat(8)}[g]`, { cause: UNSURE }],
  ["one failure with an unseen error can't be told", `${green(500)} [x]`, { cause: UNSURE, why: "unseen" }],
  ["the same unseen error twice is the PR's", `${HEALTHY} [xx]`, { cause: MINE, why: "repeats", times: 2 }],
  ["also across revisions", `${HEALTHY} [x/x]`, { cause: MINE }],
  ["also in a flaky job", `${FLAKY} [xx]`, { cause: MINE }],
  ["also with a flake in between", `${HEALTHY} [xax]`, { cause: MINE }],
  ["a later revision's pass clears nothing", `${HEALTHY} [xx/.]`, { cause: MINE }],
  ["nor does a pass on an older base", `${HEALTHY} [.^xx]`, { cause: MINE }],
  ["one on the same base does", `${HEALTHY} [.xx]`, { cause: UNSURE, why: "passed-before" }],
  ["two other runs are too few to compare with", ". . [xx]", { cause: UNSURE, why: "few-runs" }],
  ["two evictions are not the PR's", `${HEALTHY} [ee]`, { cause: UNSURE, why: "evicted", times: 2 }],
  ["nor is one that others pushed after", `${HEALTHY} e/. e/. . e/. . [e]`, { cause: UNSURE, why: "evicted" }],
  ["but everyone's are an outage", `${HEALTHY} e e e [e]`, { cause: BROKEN }],
  ["different errors are not repeats", `${HEALTHY} [xyz]`, { cause: UNSURE }],
  ["a compiler's error is the PR's at once", "[c]", { cause: MINE, why: "compiler" }],
  ["even if it once passed on another's rerun", `c. ${HEALTHY} [c]`, { cause: MINE }],
  ["unless everyone has it", `${HEALTHY} c c [c]`, { cause: BROKEN }],
  ["a merge conflict is always the PR's", "! ! ! ! [!]", { cause: MINE, why: "conflict" }],
  ["everyone's having one error is an outage", `${HEALTHY} b b [bbb]`, { cause: BROKEN, runs: 2, hasEnded: false }],
  ["a PR's own bug does not interrupt one", `${HEALTHY} b b y [b]`, { cause: BROKEN }],
  ["the first to meet it is cleared later", `${HEALTHY} [b] b b b . .`, { cause: BROKEN, runs: 3, hasEnded: true }],
  ["a flake can become one", `${HEALTHY} a a a a [a]`, { cause: BROKEN }],
  ["a job that never passed is broken", "b b b b b b b b [b]", { cause: BROKEN }],
  ["different errors are no outage", `${HEALTHY} x y z w [v]`, { cause: UNSURE, why: "unseen" }],
  ["an outage does not clear another error", `${HEALTHY} b b b b [xx]`, { cause: MINE }],
  ["one other PR's failing is no outage", `${HEALTHY} bbbbb [bb]`, { cause: UNSURE, why: "may-be-outage" }],
  ["nor is a flaky job's bad day", `${FLAKY} a a a a a a [a]`, { cause: FLAKE }],
  ["runs that left no trace share no error", `${HEALTHY} ?. ? ? ? [?]`, { cause: UNSURE, why: "no-trace" }],
  ["a flake does not excuse an unseen error", `${HEALTHY} [&]`, { cause: UNSURE }],
])("%s", (_, job, expected) => {
  expect(judge({ job }).finding).toMatchObject(expected);
});

test.each([
  ["its streak shows an outage", { periodic: `${CALM}${"b".repeat(12)}`, job: "[b]" }, { cause: BROKEN, runs: 12 }],
  ["also with no earlier run", { periodic: "b".repeat(12), job: "[bb]" }, { cause: BROKEN }],
  ["two in a row will do", { periodic: `${CALM}bb`, job: "[b]" }, { cause: BROKEN }],
  ["one will not", { periodic: `${CALM}b`, job: "[bb]" }, { cause: UNSURE, why: "may-be-outage" }],
  ["but for a compiler's error", { periodic: `${CALM}c`, job: "[c]" }, { cause: BROKEN }],
  ["a streak that has ended is none", { periodic: `${CALM}bbbb.`, job: "[b]" }, { cause: UNSURE }],
  ["nor is a stale one", { periodic: `${CALM}bbbb`, periodicAgo: 240, job: "[b]" }, { cause: UNSURE }],
  ["nor one that this job passed through", { periodic: "b".repeat(12), job: `${green(9)} [b]` }, { cause: UNSURE }],
  ["a pass on a later commit proves no flake", { periodic: "..x...x...x..", job: "[x]" }, { cause: UNSURE }],
  ["an error that it meets is not cured by pushes", { periodic: "..g...", job: "g/. g/. [g]" }, { cause: UNSURE }],
])("with a periodic, %s", (_, history, expected) => {
  expect(judge(history).finding).toMatchObject(expected);
});

test.each([
  { own: "[+]", causes: [UNSURE, BROKEN] },
  { own: "[++]", causes: [MINE, BROKEN] },
])("an outage and another error are both told, the worse first ($own)", ({ own, causes }) => {
  const found = judge({ job: `${HEALTHY} b b b ${own}` });
  expect(found.errors.map(({ finding }) => finding.cause)).toEqual(causes);
  expect(advise("failed", found)).toMatch(/^look.*then-wait$/);
});

test.each([
  ["a pass just before an outage does not end it", `${HEALTHY} b b [b]`, { cause: BROKEN, runs: 2, hasEnded: false }],
  ["one just after it does", `${HEALTHY} [b] b b b . .`, { cause: BROKEN, runs: 3, hasEnded: true }],
  ["a rerun that passes proves a flake", `${HEALTHY} [xx.]`, { cause: FLAKE, why: "passed-since" }],
  ["a pass before a new base does not hide the repeats", `${HEALTHY} [.^xx]`, { cause: MINE, times: 2 }],
  ["a pass before a push cures nothing", `${HEALTHY} ./g . ./g . ./g . [g]`, { cause: UNSURE, why: "unproven" }],
])("of runs that start in the same second, %s", (_, job, expected) => {
  expect(judge({ job, step: 0 }).finding).toMatchObject(expected);
});

test("runs that start together are judged as if they had started one by one", () => {
  const random = seededRandom(3);
  const word = () => Array.from({ length: 1 + random() * 3 }, () => "...ab/"[Math.floor(random() * 6)]).join("");
  for (let trial = 0; trial < 300; trial++) {
    const words = Array.from({ length: 20 }, word);
    const job = words.toSpliced(random() * 20, 0, `[${word()}a${word()}]`).join(" ");
    const [together, apart] = [0, 1].map((step) => ({ ...judge({ job, step }).finding, since: null }));
    expect(together, job).toEqual(apart);
  }
});

test("a PR that keeps failing with no trace is not told to rerun for ever", () => {
  const adviceAfter = (own) => ADVICE_OF[advise("failed", judge({ job: `${HEALTHY} [${own}]` }))];
  expect(["?", "??", "???"].map(adviceAfter)).toEqual(["rerun", "rerun", "look"]);
});

test.each([
  { name: "an old revision's rerun does not make it the newest", heads: "aba", newest: "b" },
  { name: "GitHub's head need not have run", heads: "ab", told: { head: "c", at: 9 }, newest: "c" },
  { name: "a force push can go back", heads: "ab", told: { head: "a", at: 9 }, newest: "a" },
  {
    name: "a revision first run after GitHub was asked is newer",
    heads: "ab",
    told: { head: "a", at: 0 },
    newest: "b",
  },
  { name: "a shortened hash is the same revision", heads: "ab", told: { head: "b123", at: 9 }, newest: "b" },
])("$name", ({ heads, told, newest }) => {
  const runs = [...heads].map((head, at) => ({ head, at, labels: {} }));
  expect(newestRevision(runs, told)).toBe(newest);
});

test.each([0.05, 0.3, 0.8])("in a steady job that flakes %d of the time, a flake is seldom called more", (rate) => {
  const random = seededRandom(7);
  const draw = () => (random() < rate ? "ade"[Math.floor(random() * 3)] : ".");
  function rerunUntilGreen(runs = draw()) {
    while (!runs.endsWith(".") && runs.length < 6) runs += draw();
    return runs;
  }
  const causes = Array.from({ length: 400 }, () => {
    const others = Array.from({ length: 60 }, () => rerunUntilGreen()).join(" ");
    return judge({ job: `${others} [${rerunUntilGreen("a").replace(".", "")}]` }).finding.cause;
  });
  expect(causes.filter((cause) => cause === MINE || cause === BROKEN).length).toBeLessThanOrEqual(8);
});

test.each([
  ["/retest", ["/test e2e"]],
  ["gh run rerun 12 --failed --repo acme/widget", ["gh run rerun 12 --repo acme/widget"]],
  [null, []],
])("a fix that needs more passes gets a command that reruns a green job (%s)", (rerunCommand, expected) => {
  const change = { overall: { nextStep: "Rerun the job on the PR.", waitingFor: [{ job: "e2e" }] }, comparisons: [] };
  expect(rerunCommandsFor(change, [{ job: "e2e", rerunCommand }])).toEqual(expected);
});
