import { expect, test } from "vitest";
import { readClues } from "@/lib/domain/issue/clues";
import { readMentions } from "@/lib/domain/issue/mentions";
import { chanceOfSilence } from "@/lib/judge/life/error-in-series";
import { seededRandom } from "../support/random";

const mentionsOf = (body, title = "A change") => readMentions({ repo: "acme/widget", number: 99, title, body });

test.each([
  ["Fixes #1", { closes: ["acme/widget#1"] }],
  ["resolved: Acme/Other#2", { closes: ["acme/other#2"] }],
  ["Fixes https://github.com/acme/widget/issues/3.", { closes: ["acme/widget#3"] }],
  ["Fixes #1, #2 and closes #3", { closes: ["acme/widget#1", "acme/widget#3"] }],
  ["See [it](https://ci.example/sub/errors/0123456789ab?job=x).", { errorIds: ["0123456789ab"] }],
  ["This is an automated cherry-pick of #6359\r\n\r\n/assign someone", { picks: [6359] }],
  ["Cherry pick of #1 #2 on release-1.2.\n\n#1: A\n#2: B", { picks: [1, 2] }],
  ["**What this PR does**:\n\nManual cherry-pick of #5", { picks: [5] }],
  ["It broke upgrades.\n\nReverts acme/widget#6", { reverts: [6] }],
])("reads %j", (body, expected) => {
  expect(mentionsOf(body)).toEqual({ closes: [], errorIds: [], picks: [], reverts: [], ...expected });
});

test.each([
  "Fixes #\n\n1. A list",
  "<!-- such as Fixes #1 -->",
  "Write `Fixes #1`",
  "```\nFixes #1\n```",
  "It prefixes #1",
  "This waits for the cherry-pick of #1",
  "Cherry pick of other/repo#1",
  "This reverts commit 0123456.",
])("finds nothing in %j", (body) => expect(mentionsOf(body)).toBeNull());

test("a revert of a cherry-pick is no cherry-pick, whatever its title quotes", () => {
  expect(mentionsOf("Reverts acme/widget#2", 'Revert "Automated cherry pick of #1: A"')).toMatchObject({
    picks: [],
    reverts: [2],
  });
});

test.each([
  { name: "in brackets", text: "[Triage](URL?text=lost%20(its|a)%20leader).", admits: "etcd lost its leader" },
  { name: "with an invalid pattern, taken literally", text: "URL?text=wait(%20failed", admits: "WAIT( failed" },
  { name: "that ends a sentence", text: "See URL?text=leader$.", admits: "lost its leader\nat 10:00" },
])("reads a Triage link $name", ({ text, admits }) => {
  const body = text.replace("URL", "https://storage.googleapis.com/k8s-triage/index.html");
  const [link] = readClues({ title: "", body }).triageLinks;
  expect([link.admits("text", admits), link.admits("text", "something else")]).toEqual([true, false]);
});

test("any mix of an issue's parts can be read", () => {
  const parts = "```|~~~|\n|> |<!--|-->|`|(|)|](|Fixes |#|12|Reverts |%|\\|[|https://|a/b|/errors/|&job=|\ud800".split(
    "|",
  );
  parts.push("https://go.k8s.io/triage?text=", "Cherry pick of ", "99999999999");
  const random = seededRandom(14);
  for (let round = 0; round < 500; round++) {
    const body = Array.from({ length: 30 }, () => parts[Math.floor(random() * parts.length)]).join("");
    for (const link of readClues({ title: "", body }).triageLinks)
      expect(link.admits("text", body)).toBeTypeOf("boolean");
    for (const key of mentionsOf(body)?.closes ?? []) expect(key).toMatch(/^[\w.-]+\/[\w.-]+#[1-9]\d{0,9}$/);
  }
});

test("the chance of silence is hypergeometric in each job, and multiplies across jobs", () => {
  // C(3,3) / C(6,3) = 1/20, and C(10,2) / C(15,2) = 45/105.
  const inSeries = [
    { hits: 3, runs: 3, cleanRuns: 3 },
    { hits: 2, runs: 10, cleanRuns: 5 },
  ];
  expect(chanceOfSilence(inSeries)).toBeCloseTo(45 / 105 / 20, 12);
});
