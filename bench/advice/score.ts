import { hash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { syncSources } from "@/ingest/sync/sync";
import { parseConfig } from "@/lib/config/parse";
import type { PullReport } from "@/lib/contracts/pulls";
import { reportPull } from "@/lib/reports/pull/pull";
import type { SimulatedRun } from "./world";

export const REPO = "example-org/simulated";

export type Ask = (pull: number, asOf: number) => Promise<PullReport>;

export interface Score {
  failures: number;
  right: number;
  wrong: number;
}

const buildIdOf = (index: number) => String(index + 1);

/** Writes the runs as Prow lays out a bucket. */
export function writeBucket(folder: string, runs: readonly SimulatedRun[]): void {
  const [org, repo] = REPO.split("/");
  runs.forEach(({ job, at, finishedAt, pull, head, base, failures, log, truth }, index) => {
    const pulls = pull ? [{ number: pull, sha: hash("sha1", head!) }] : [];
    const refs = { org, repo, base_ref: "main", base_sha: hash("sha1", base), pulls };
    const cases = failures.map((text) => `<testcase name="${text}"><failure>${text}</failure></testcase>`);
    const files = {
      "started.json": JSON.stringify({ timestamp: at / 1000 }),
      "finished.json": JSON.stringify({ timestamp: finishedAt / 1000, result: truth ? "FAILURE" : "SUCCESS" }),
      "prowjob.json": JSON.stringify({ spec: { type: pull ? "presubmit" : "periodic", job, refs } }),
      ...(log && { "build-log.txt": `${log}\nmake: *** [Makefile:12: build] Error 1\n` }),
      ...(cases.length > 0 && { "artifacts/junit.xml": `<testsuite name="suite">${cases.join("")}</testsuite>` }),
    };
    for (const [name, text] of Object.entries(files)) {
      const file = path.join(
        folder,
        pull ? `pr-logs/pull/${org}_${repo}/${pull}` : "logs",
        job,
        buildIdOf(index),
        name,
      );
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
  });
}

/** Syncs a bucket into this process's database, and asks the PR report. */
export async function syncAndAsk(folder: string): Promise<Ask> {
  const config = parseConfig(JSON.stringify({ sources: [{ url: folder, synthetic: true }] }), "flakeproof.yaml");
  await syncSources(config.sources, config);
  return (pull, asOf) => reportPull({ config, now: Date.now() }, { repo: REPO, pull }, asOf);
}

/** Asks about each of the PRs' failures a second after it ended. What is neither right nor wrong is "can't tell". */
export async function scoreAdvice(runs: readonly SimulatedRun[], ask: Ask): Promise<Score> {
  const score = { failures: 0, right: 0, wrong: 0 };
  for (const [index, { job, pull, finishedAt, truth }] of runs.entries()) {
    if (!pull || !truth) continue;
    const { attempts } = (await ask(pull, finishedAt + 1000)).jobs.find((ran) => ran.job === job)!;
    const { cause } = attempts.find(({ buildId }) => buildId === buildIdOf(index))!.diagnosis!;
    score.failures++;
    if (cause !== "cant-tell") score[cause === truth ? "right" : "wrong"]++;
  }
  return score;
}

export function scoreInWords({ failures, right, wrong }: Score): string {
  const share = (count: number) => `${((100 * count) / failures).toFixed(1)}%`;
  return `${share(right)} right and ${share(wrong)} wrong, of ${failures} failures`;
}
