import { readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

const FILES = readdirSync("tests", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".test.ts"))
  .map((file) => `tests/${file.replaceAll("\\", "/")}`);
const using = (helpers) => FILES.filter((file) => helpers.test(readFileSync(file, "utf8")));
/** The files with these names, in which `*` stands for any text. */
function named(names) {
  const pattern = new RegExp(`/(${names.trim().replaceAll("*", "[^/]*").split(/\s+/).join("|")})\\.test`);
  return FILES.filter((file) => pattern.test(file));
}

const SLOW = [
  // These are about processes.
  ...using(/support\/(running-command|workflow-runner|own-postgres|minio)"|node:child_process/),
  ...named("agreement board-issues built-in-config publish secrets"),
  // These wait on a stand-in's faults and limits.
  ...named("comment* deploy github-* life life-branches pulls source-* state upload-shards"),
  ...named("sync-faults sync-files sync-layout sync-requests sync-staying-current sync-time-limit sync-wrong-answers"),
  // These go through thousands of runs, real or invented.
  ...named("*-fuzz *-real-data advice-simulation backtest failed-fixes outages promises"),
  ...named("demo large-failures misread pull-advice-keeps-up released stopped-tests tracing"),
];

const WITHOUT_SQL = [
  ...FILES.filter((file) => file.startsWith("tests/unit/")),
  // These are about a file format or an outside service, and would do the same on either database.
  ...named(`advice-simulation buffered-bodies causes config-typo damaged-database deploy github-app github-limits init-*
    kubernetes limits misread proxy publish server-http server-settings state tracing upload-ci workflow sync-files sync-layout
    sync-requests sync-s3 sync-stand-in sync-threads sync-time-limit sync-wrong-answers`),
  // These are about a rule or its words, and send only statements that the files which do run on PostgreSQL send too.
  ...named(`change-verdict cli comment first-start fix-stories kettle-export life life-branches onset-traps pull-advice
    pull-advice-keeps-up source-gitlab stopped-tests sync-first upload-shards verdict-real-data why-real-data`),
];

/** A mock does not reach the modules that an earlier file has loaded, so each of these needs a worker of its own. */
const MOCKING = using(/\bvi\.mock\(/);

const projectsOf = (name, isIn) =>
  [false, true].map((isolate) => ({
    extends: true,
    test: {
      name: isolate ? `${name}-mocking` : name,
      isolate,
      include: FILES.filter((file) => isIn(file) && MOCKING.includes(file) === isolate),
    },
  }));

export default defineConfig({
  resolve: {
    alias: {
      "@/lib/base/package-root": `${import.meta.dirname}/tests/support/package-root.ts`,
      "@": import.meta.dirname,
    },
  },
  test: {
    projects: process.env.FLAKEPROOF_TEST_ONLY_SQL
      ? projectsOf("sql", (file) => !WITHOUT_SQL.includes(file))
      : [...projectsOf("quick", (file) => !SLOW.includes(file)), ...projectsOf("slow", (file) => SLOW.includes(file))],
    reporters: "dot",
    silent: "passed-only",
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Many tests wait on a stand-in or another process, so one more worker than cores keeps both busy.
    maxWorkers: 3,
    globalSetup: "tests/support/template.ts",
    // A worker goes on from file to file, unless its project isolates them.
    setupFiles: ["tests/support/setup.ts"],
    // A larger young generation spends less time collecting.
    execArgv: ["--max-semi-space-size=64"],
    // Nothing listens on port 1, so a test that forgets its stand-in cannot reach a real host.
    env: {
      STORAGE_EMULATOR_HOST: "http://127.0.0.1:1",
      GITHUB_API_URL: "http://127.0.0.1:1",
      METADATA_SERVER_DETECTION: "none",
      no_proxy: "127.0.0.1,localhost",
    },
  },
});
