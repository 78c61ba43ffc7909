import { readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

const FILES = readdirSync("tests", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".test.ts"))
  .map((file) => `tests/${file.replaceAll("\\", "/")}`);
const using = (helpers) => FILES.filter((file) => helpers.test(readFileSync(file, "utf8")));

/** These start other processes, wait on a stand-in's faults and limits, or simulate thousands of histories. */
const SLOW = [
  ...using(/support\/(cli|running-command|workflow-runner|own-postgres|minio)"|bench\/(backtest|advice)/),
  ...FILES.filter((file) =>
    /\/(sync-(?!first)|github-|upload-|comment|pulls|limits|promises|outages)|-fuzz/.test(file),
  ),
];

/** These are about a file format or an outside service, and would do the same on either database. */
const WITHOUT_SQL =
  /^tests\/unit|\/(workflow|deploy|state|publish|proxy|kubernetes|tracing|misread|causes|limits|buffered-bodies|config-typo|damaged-database|advice-simulation|init-.*|github-(app|limits)|server-http|upload-ci|sync-(files|layout|requests|s3|stand-in|threads|time-limit|wrong-answers))\.test/;

const projectOf = (name, isIn) => ({ extends: true, test: { name, include: FILES.filter(isIn) } });

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    projects: process.env.FLAKEPROOF_TEST_ONLY_SQL
      ? [projectOf("sql", (file) => !WITHOUT_SQL.test(file))]
      : [projectOf("quick", (file) => !SLOW.includes(file)), projectOf("slow", (file) => SLOW.includes(file))],
    reporters: "dot",
    silent: "passed-only",
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Many tests wait on a stand-in or another process, so one more worker than cores keeps both busy.
    maxWorkers: 3,
    // Each test file loads Prisma's query compiler, which is WebAssembly, and ends before optimising it would pay.
    execArgv: ["--no-wasm-tier-up", "--no-wasm-dynamic-tiering"],
    // Nothing listens on port 1, so a test that forgets its stand-in cannot reach a real host.
    env: {
      STORAGE_EMULATOR_HOST: "http://127.0.0.1:1",
      GITHUB_API_URL: "http://127.0.0.1:1",
      METADATA_SERVER_DETECTION: "none",
      no_proxy: "127.0.0.1,localhost",
    },
  },
});
