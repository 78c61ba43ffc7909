import { expect, test } from "vitest";
import { scoreAdvice, syncAndAsk, writeBucket } from "@/bench/advice/score";
import { simulate, WORLDS } from "@/bench/advice/world";
import { freshDatabase, temporaryFolder } from "../support/database";

test("in a simulated repository, the advice just after a failure is mostly right and hardly ever wrong", async () => {
  await freshDatabase();
  const runs = simulate({ ...WORLDS.typical, days: 16, pulls: 80, outages: 1 }, 11);
  const bucket = temporaryFolder();
  writeBucket(bucket, runs);
  const { answers, right, wrong } = await scoreAdvice(runs, await syncAndAsk(bucket));
  expect(answers).toBeGreaterThan(100);
  expect(wrong / answers).toBeLessThanOrEqual(0.02);
  // Each flake starts unproven, which weighs more in 16 days than in the benchmark's 60.
  expect(right / answers).toBeGreaterThan(0.7);
});
