import { expect, test } from "vitest";
import { inventOnset, simulateOnsets } from "@/bench/onsets-method";
import { PROW_FILES } from "@/ingest/parse/prow-json";
import { settingsOf } from "@/ingest/parse/prow-settings";
import { readCommitMessage } from "@/lib/domain/run/commit";
import { findSettingChanges } from "@/lib/domain/run/settings";
import { weighCauses } from "@/lib/judge/onset/weigh";
import { logBeta } from "@/lib/stats/log-beta";
import { seededRandom } from "../support/random";

const SHA = "a".repeat(40);

test.each([
  ["Merge pull request #12 from ann/topic\n\nAdd a thing", { pull: 12, title: "Add a thing", picks: [], reverts: [] }],
  [
    "Merge pull request #13 from robot/cherry-pick-12-to-v1\r\n\r\n[v1] Add",
    { pull: 13, picks: [12], title: "[v1] Add" },
  ],
  ["Merge pull request #14 from ann/automated-cherry-pick-of-#11-#12-origin-release-1.3\n\nx", { picks: [11, 12] }],
  ["Merge pull request #15 from ann/revert-13-cherry-pick-12-to-v1\n\nx", { picks: [], reverts: [13] }],
  ['Revert "Add a thing (#12)" (#16)', { pull: 16, reverts: [12] }],
  [`Add a thing\n\n(cherry picked from commit ${SHA})`, { pull: null, picks: [SHA] }],
  [`Revert "Add"\n\nThis reverts commit ${SHA}.`, { pull: null, reverts: [SHA] }],
  [`Add a thing (#17)\n\nThis reverts commit ${SHA}.`, { pull: 17, reverts: [] }],
  ["Fix the crash of #12", { pull: null, picks: [] }],
])("a commit's message is read: %j", (message, said) => expect(readCommitMessage(message)).toMatchObject(said));

test("logBeta gives known values", () => {
  expect(logBeta(0.5, 0.5)).toBeCloseTo(Math.log(Math.PI), 10);
  expect(logBeta(3, 4)).toBeCloseTo(Math.log(1 / 60), 10);
  expect(logBeta(0.05, 1)).toBeCloseTo(Math.log(20), 10);
});

test("a clean run, a merge and a hit weigh as worked out by hand", () => {
  const [clean, hit, both] = [50 / 50.05, (1 / 2 + 20 / 21) / 2, (1 / 6 + 20 / 21 / 22) / 2];
  const [pulls, outside, always] = [0.4 * hit * clean, 0.2 * both + 0.2 * hit * clean, (0.2 * 9) / 110];
  const trials = [
    { at: 10, isHit: false },
    { at: 20, isHit: true },
  ];
  const { chances } = weighCauses(trials, [{ hits: 1, clean: 0 }], 0);
  expect(chances.pulls).toBeCloseTo(pulls / (pulls + outside + always), 9);
  expect(chances.longStanding).toBeCloseTo(always / (pulls + outside + always), 9);
});

test("in any history the chances add up, and the suspects are in order", () => {
  const random = seededRandom(7);
  for (let trial = 0; trial < 90; trial++) {
    const { chances, suspects } =
      inventOnset(random, "daily", ["pull", "outside", "old-flake"][trial % 3])?.onset ?? {};
    if (!chances) continue;
    expect(chances.pulls + chances.outside + chances.longStanding).toBeCloseTo(1, 9);
    const shares = suspects.map(({ chance }) => chance);
    expect(shares).toEqual(shares.toSorted((a, b) => b - a));
    expect(shares.reduce((sum, share) => sum + share, 0)).toBeLessThanOrEqual(chances.pulls + 1e-9);
  }
});

test("in simulated histories it finds more culprits than a compare link, and seldom clears a repo wrongly", () => {
  const counts = simulateOnsets("slow", 100);
  expect(counts.inFirstThree).toBeGreaterThanOrEqual(90);
  expect(counts.inFirstThree).toBeGreaterThan(counts.inCompare);
  expect(counts.miscleared / counts.cleared).toBeLessThanOrEqual(0.02);
});

test("a ProwJob's settings leave out the run's own IDs and its secrets", () => {
  const container = {
    ...{ image: "kubekins:v2", command: ["runner.sh"], args: ["--focus=AKS", "--password=hunter2-x9"] },
    env: [
      { name: "BUILD_ID", value: "1" },
      { name: "API_TOKEN", value: "abcd1234efgh" },
      { name: "KEY", valueFrom: {} },
    ],
    resources: { requests: { cpu: 2 } },
  };
  const extra_refs = ["widget", "tools"].map((repo) => ({ org: "acme", repo, base_ref: "main" }));
  const files = {
    "prowjob.json": PROW_FILES["prowjob.json"].parse({ spec: { extra_refs, pod_spec: { containers: [container] } } }),
    "finished.json": PROW_FILES["finished.json"].parse({ metadata: { "job-version": "v1.37.0" } }),
  };
  expect(settingsOf(files, "acme/widget")).toEqual({
    ...{ image: "kubekins:v2", command: "runner.sh --focus=AKS --password=[hidden]", "cpu request": "2" },
    ...{ "env API_TOKEN": "[hidden]", "branch of acme/tools": "main", "version job-version": "v1.37.0" },
  });
});

test("a setting that one run does not tell has not changed", () => {
  expect(findSettingChanges([[{ image: "a", "commit of acme/tools": "1" }, { image: "a" }]])).toEqual([]);
  expect(
    findSettingChanges([
      [{ image: "a" }, { "version job-version": "1" }],
      [{ image: "a" }, undefined],
    ]),
  ).toEqual([]);
  expect(findSettingChanges([[{ image: "a" }, { image: "a", "env GATE": "on" }]])).toEqual([
    { name: "env GATE", before: null, after: "on" },
  ]);
});
