import { expect, test } from "vitest";
import { spawnFlakeproof } from "../support/cli";
import { redPull, REPO } from "../support/pull-fixture";

test("a post that lands but fails is not repeated, nor are two at once", async () => {
  const { github } = await redPull();
  github.faults.push({ when: ({ method }) => method === "POST", status: 502, lands: true });
  const env = { GITHUB_TOKEN: process.env.GITHUB_TOKEN };
  const results = await Promise.all([1, 2].map(() => spawnFlakeproof(["comment", `${REPO}#7`], { env })));
  expect(results.map(({ status }) => status)).toEqual([0, 0]);
  expect(github.writes()).toEqual(["POST"]);
});
