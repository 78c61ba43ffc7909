import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["tests/**/*.test.ts"],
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
