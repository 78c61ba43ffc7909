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
  answers: number;
  right: number;
  wrong: number;
}

const buildIdOf = (index: number) => String(index + 1);

/** Writes the runs as Prow lays out a bucket. */
export function writeBucket(folder: string, runs: readonly SimulatedRun[]): void {
  const [org, repo] = REPO.split("/");
  runs.forEach(({ job, at, finishedAt, pull, head, base, failures, log, truth, isAborted }, index) => {
    const pulls = pull ? [{ number: pull, sha: hash("sha1", head!) }] : [];
    const refs = { org, repo, base_ref: "main", base_sha: hash("sha1", base), pulls };
    const cases = failures.map(({ test, text }) => `<testcase name="${test}"><failure>${text}</failure></testcase>`);
    const files = {
      "started.json": JSON.stringify({ timestamp: at / 1000 }),
      "finished.json": JSON.stringify({
        timestamp: finishedAt / 1000,
        result: isAborted ? "ABORTED" : truth ? "FAILURE" : "SUCCESS",
      }),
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

/** Asks a second after each of the PRs' failures and aborted reruns, and again where an author still waits for an outage
 * that is over. What is neither right nor wrong is "can't tell". */
export async function scoreAdvice(runs: readonly SimulatedRun[], ask: Ask): Promise<Score> {
  const score = { answers: 0, right: 0, wrong: 0 };
  for (const { job, pull, finishedAt, truth, stillWaitingAt } of runs) {
    if (!pull || !truth) continue;
    for (const asOf of [finishedAt + 1000, stillWaitingAt ?? []].flat()) {
      const { advice, run } = (await ask(pull, asOf)).jobs.find((ran) => ran.job === job)!.results[0]!;
      const cause = run.diagnosis?.cause;
      score.answers++;
      if (asOf === stillWaitingAt && advice === "wait") score.wrong++;
      else if (cause !== "cant-tell") score[cause === truth ? "right" : "wrong"]++;
    }
  }
  return score;
}

export function scoreInWords({ answers, right, wrong }: Score): string {
  const share = (count: number) => `${((100 * count) / answers).toFixed(1)}%`;
  return `${share(right)} right and ${share(wrong)} wrong, of ${answers} answers`;
}
