// Scores another build's advice on the typical world, through its command line and its API:
//   npx tsx bench/advice/other-build.ts path/to/dist/cli.js
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import type { PullReport } from "@/lib/contracts/pulls";
import { REPO, scoreAdvice, scoreInWords, writeBucket } from "./score";
import { SEED, simulate, WORLDS } from "./world";

const cli = path.resolve(process.argv[2] ?? "dist/cli.js");
const folder = mkdtempSync(path.join(os.tmpdir(), "flakeproof-bench-"));
process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
const env = {
  ...process.env,
  DATABASE_URL: `file:${path.join(folder, "runs.db")}`,
  FLAKEPROOF_CONFIG: path.join(folder, "flakeproof.yaml"),
  FLAKEPROOF_RATE_LIMIT: "0",
  GITHUB_API_URL: "http://127.0.0.1:1",
};

const runs = simulate(WORLDS.typical, SEED);
const bucket = path.join(folder, "bucket");
writeBucket(bucket, runs);
writeFileSync(env.FLAKEPROOF_CONFIG, JSON.stringify({ sources: [{ url: bucket, synthetic: true }] }));
execFileSync(process.execPath, [cli, "sync"], { env });

const server = spawn(process.execPath, [cli, "serve", "--port", "0", "--no-sync"], {
  env,
  stdio: ["ignore", "pipe", "ignore"],
});
const exited = once(server, "exit");
try {
  const origin = await new Promise<string>((resolve, reject) => {
    createInterface(server.stdout).on("line", (line) => /http:[\d/.:]+/.exec(line)?.forEach((found) => resolve(found)));
    void exited.then(() => reject(new Error(`The server did not start. Try: node ${cli} serve`)));
  });
  const score = await scoreAdvice(runs, async (pull, asOf) => {
    const response = await fetch(`${origin}/api/v1/pulls/${REPO}/${pull}?asOf=${new Date(asOf).toISOString()}`);
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as PullReport;
  });
  console.log(scoreInWords(score));
} finally {
  server.kill();
  await exited;
}
