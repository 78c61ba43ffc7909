import { expect, test } from "vitest";
import { blame } from "@/lib/domain/pull/blame";
import { errorOf } from "@/lib/domain/failure/describe-error";
import { ENDINGS, labelFailure } from "@/lib/domain/failure/failure-label";
import { seededRandom } from "../support/random";

const HOUR = 3_600_000;
const ERRORS = { "?": labelFailure("", null).id, "!": errorOf(ENDINGS.conflict).id };

/** `before` and `after` are other PRs' runs, and `own` this one's between them: a dot passes, a letter is an error. */
function lastFinding({ before = "", own, after = "", heads = "", bases = "", othersPull, alsoSeen = {} }) {
  const runs = [...before, ...own, ...after].map((letter, index) => {
    const place = index - before.length;
    const isOwn = place >= 0 && place < own.length;
    return {
      id: index,
      at: index * HOUR,
      outcome: letter === "." ? "passed" : "failed",
      errors: letter === "." ? [] : letter === "+" ? ["a", "x"] : [ERRORS[letter] ?? letter],
      pull: isOwn ? 1 : (othersPull ?? 100 + index),
      commit: bases[place],
      head: isOwn ? (heads[place] ?? "1") : String(index),
    };
  });
  const [mine, others] = [runs.filter(({ pull }) => pull === 1), runs.filter(({ pull }) => pull !== 1)];
  const sightingsOf = (id) => [
    ...others.filter(({ errors }) => errors.includes(id)).map(({ at, pull }) => ({ at, pull, isCleared: false })),
    ...(alsoSeen[id] ?? []),
  ];
  return blame(
    mine.findLast(({ outcome }) => outcome === "failed"),
    { own: mine, others, sightingsOf },
  );
}

const HEALTHY = "....a.........a.........a.....";
const FLAKY = "aaa.aaaa.aa.aaaaa.aaaa.aaaaaa.";

test.each([
  { name: "an error that others meet is a known flake", before: HEALTHY, own: "a", cause: "known-flake", runs: 3 },
  { name: "twice is still a known flake", before: HEALTHY, own: "aa", cause: "known-flake" },
  {
    name: "a periodic's sighting is enough",
    before: "......",
    own: "x",
    alsoSeen: { x: [{ at: 0, pull: null }] },
    cause: "known-flake",
  },
  {
    name: "a sighting two months ago is not",
    before: "......",
    own: "x",
    alsoSeen: { x: [{ at: -1500 * HOUR, pull: null }] },
    why: "unseen",
  },
  {
    name: "one failure with an unseen error can't be told",
    before: ".".repeat(500),
    own: "x",
    cause: "cant-tell",
    why: "unseen",
  },
  {
    name: "a known error does not excuse an unseen one",
    before: HEALTHY,
    own: "+",
    cause: "cant-tell",
    why: "partly-seen",
  },
  { name: "one other PR may have had the same bug", before: "...xx....", othersPull: 7, own: "x", why: "one-other-pr" },
  { name: "runs that left no trace share no error", before: "..?...?....?..", own: "?", why: "no-trace" },
  {
    name: "the same new error twice is the PR's",
    before: HEALTHY,
    own: "xx",
    cause: "likely-this-pr",
    why: "same-error",
    times: 2,
  },
  { name: "also across revisions", before: HEALTHY, own: "xx", heads: "12", cause: "likely-this-pr" },
  { name: "also in a flaky job", before: FLAKY, own: "xx", cause: "likely-this-pr" },
  { name: "but not with two other runs to go by", before: "..", own: "xx", cause: "cant-tell" },
  { name: "nor if that revision then passed", before: HEALTHY, own: "xx.", cause: "cant-tell", passedSince: true },
  {
    name: "a later revision's pass clears nothing",
    before: HEALTHY,
    own: "xx.",
    heads: "112",
    cause: "likely-this-pr",
  },
  {
    name: "three different errors in a healthy job are too many",
    before: HEALTHY,
    own: "xyz",
    why: "streak",
    times: 3,
  },
  {
    name: "a known flake five times in a healthy job is too many",
    before: HEALTHY,
    own: "aaaaa",
    cause: "likely-this-pr",
  },
  { name: "five failures are usual in a job that passes 20%", before: FLAKY, own: "aaaaa", cause: "known-flake" },
  { name: "a conflict is no part of a streak", before: HEALTHY, own: "!x", heads: "12", cause: "cant-tell" },
  {
    name: "a pass on an older base clears nothing",
    before: HEALTHY,
    own: ".xx",
    bases: "122",
    cause: "likely-this-pr",
  },
  { name: "one on the same base does", before: HEALTHY, own: ".xx", cause: "cant-tell" },
  { name: "a merge conflict is always the PR's", before: "!.!.!", own: "!", why: "conflict" },
  {
    name: "everyone failing is an outage",
    before: `${HEALTHY}bbbb`,
    own: "bbb",
    cause: "broken-for-everyone",
    hasEnded: false,
  },
  {
    name: "the first to meet an outage is cleared later",
    before: HEALTHY,
    own: "b",
    after: "bbb..",
    failures: 3,
    hasEnded: true,
  },
  {
    name: "a later outage does not clear other errors",
    before: HEALTHY,
    own: "xx",
    after: "bbbb",
    cause: "likely-this-pr",
  },
  { name: "a flaky job's bad day is no outage", before: `${FLAKY}aaaaaa`, own: "a", cause: "known-flake" },
  {
    name: "one other PR failing is no outage",
    before: "..............bbbbb",
    othersPull: 7,
    own: "x",
    cause: "cant-tell",
  },
  { name: "a job that never passed is broken", before: "b".repeat(8), own: "b", cause: "broken-for-everyone" },
  { name: "with no other runs nothing can be said", own: "xxxx", cause: "cant-tell" },
])("$name", ({ name, before, own, after, heads, bases, othersPull, alsoSeen, ...expected }) => {
  expect(lastFinding({ before, own, after, heads, bases, othersPull, alsoSeen }), name).toMatchObject(expected);
});

test.each([0.05, 0.3, 0.8])("in a steady job that fails %d of the time, an innocent PR is seldom blamed", (rate) => {
  const random = seededRandom(7);
  const draw = () => (random() < rate ? "abc"[Math.floor(random() * 3)] : ".");
  const causes = Array.from({ length: 500 }, () => {
    let own = "a";
    for (let next = draw(); next !== "." && own.length < 6; next = draw()) own += next;
    return lastFinding({ before: Array.from({ length: 80 }, draw).join(""), own }).cause;
  });
  expect(causes.filter((cause) => cause === "likely-this-pr").length).toBeLessThan(25);
  expect(causes.filter((cause) => cause === "broken-for-everyone").length).toBeLessThan(25);
});
