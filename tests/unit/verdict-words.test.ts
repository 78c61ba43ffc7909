import { describe, expect, test } from "vitest";
import { endedByInWords } from "@/lib/render/words/outlook-words";
import { verdictInWords } from "@/lib/render/words/verdict-words";
import { compareCounts } from "@/lib/stats/verdict";

function wordsFor(beforeShare, afterShare, context = {}) {
  const [before, after] = [beforeShare, afterShare]
    .map((share) => share.split("/").map(Number))
    .map(([passed, runs]) => ({ passed, failed: runs - passed }));
  return verdictInWords({ ...compareCounts(before, after), before, after, target: 0.9, ...context });
}

describe("the summary", () => {
  test.each([
    [
      "10/50",
      "2/2",
      "Too early to tell: 2 of 2 passed after, 10 of 50 before. One more green run would be enough to call it.",
    ],
    [
      "4/20",
      "2/2",
      "Too early to tell: 2 of 2 passed after, 4 of 20 before. 2 more green runs in a row would be enough to call it.",
    ],
    ["10/50", "3/3", "Improved: 3 of 3 passed after, 10 of 50 before."],
    ["10/50", "10/50", "Not improved: 10 of 50 passed after, 10 of 50 before."],
    ["50/50", "2/20", "Regressed: 2 of 20 passed after, 50 of 50 before."],
    ["20/20", "20/20", "Nothing to fix: 20 of 20 passed after, 20 of 20 before."],
    [
      "9/14",
      "0/0",
      "No data: no runs after, 9 of 14 passed before. 15 green runs in a row would be enough to call it.",
    ],
    ["9/9", "3/5", "New failures: 3 of 5 passed after, 9 of 9 before. That is too few to call it a regression."],
    ["0/0", "5/5", "No data: 5 of 5 passed after, but there are no runs before to compare with."],
    ["0/0", "0/0", "No data: no runs before, and none after."],
  ])("of %s then %s", (before, after, summary) => expect(wordsFor(before, after).summary).toBe(summary));

  test.each([
    ["gives the wait at the job's pace", "9/14", "0/0", { waitDays: 30 }, /about 30 days at this job's pace/],
    ["promises nothing once runs stop counting", "10/50", "2/2", { closed: true }, /^Undecided.*no longer count/],
    ["quotes no wait of over 90 days", "9/14", "0/0", { waitDays: 91 }, /before. Waiting will not settle it.$/],
    ["is not too early if waiting is no use", "10/50", "2/2", { waitDays: 91 }, /^Undecided.*not settle it.$/],
    ["says when no wait would do", "999/1000", "5/5", {}, /Even 1,000 green runs in a row would not be enough/],
  ])("%s", (_, before, after, context, words) => expect(wordsFor(before, after, context).summary).toMatch(words));
});

describe("a note", () => {
  test.each([
    ["calls 9 runs provisional, and not 10", /^Provisional/, ["10/50", "9/9"], ["10/50", "10/10"]],
    // After 10 of 50, 3 of 4 give an evidence of under 20, and 9 of 10 one of thousands.
    ["says that one failure can take it back only if it can", /take it back/, ["10/50", "3/3"], ["10/50", "9/9"]],
    // The Wilson interval of n passes in n runs starts at n / (n + 3.84), which reaches 90% at 35.
    ["tells improved from reliable", /^Not shown to be reliable/, ["10/50", "34/34"], ["10/50", "35/35"]],
    ["holds a job to its own target", /^Reliable.*80%/, ["10/50", "20/20", { target: 0.8 }], ["10/50", "20/20"]],
    ["shows a lean towards regressed", /leans towards a regression/, ["20/20", "3/5"], ["20/20", "5/5"]],
    ["shows a slight lean too", /leans slightly towards a regression/, ["20/20", "2/3"], ["10/50", "2/2"]],
    ["warns of a thin baseline", /only 1 failure before/, ["13/14", "3/3"], ["9/14", "3/3"]],
    [
      "says which runs count for an open PR",
      /only its own runs/,
      ["10/50", "2/2", { openPull: true }],
      ["10/50", "2/2"],
    ],
  ])("%s", (_, note, shown, notShown) => {
    expect(wordsFor(...shown).notes).toContainEqual(expect.stringMatching(note));
    expect(wordsFor(...notShown).notes).not.toContainEqual(expect.stringMatching(note));
  });
});

test("a side that a revert ends names the revert's PR", () => {
  const revert = { id: "org/repo#6", pull: 6, at: Date.parse("2026-03-24") };
  expect(endedByInWords(revert)).toBe("Runs count only up to “Its revert, #6” on 24 Mar 2026.");
});
