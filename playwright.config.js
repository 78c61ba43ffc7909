import { defineConfig } from "playwright/test";
import { launchOptions } from "./scripts/browser.mjs";

// Nothing listens on port 1, so no test can reach a real host.
Object.assign(process.env, { STORAGE_EMULATOR_HOST: "http://127.0.0.1:1", GITHUB_API_URL: "http://127.0.0.1:1" });

export default defineConfig({
  testDir: "tests/browser",
  testMatch: "*.e2e.ts",
  timeout: 180_000,
  expect: { timeout: 20_000 },
  workers: 2,
  fullyParallel: true,
  reporter: "dot",
  use: {
    baseURL: process.env.FLAKEPROOF_DEMO_URL,
    launchOptions: launchOptions(),
    permissions: ["clipboard-read", "clipboard-write"],
  },
  webServer: {
    command: "node dist/cli.js demo --port 0",
    env: { FLAKEPROOF_LOG_LEVEL: "warn" },
    // Playwright puts the group into the environment, where the workers read it.
    wait: { stdout: /flakeproof is at (?<FLAKEPROOF_DEMO_URL>\S+)/ },
    timeout: 240_000,
    gracefulShutdown: { signal: "SIGTERM", timeout: 10_000 },
  },
});
