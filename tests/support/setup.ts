// A worker runs many test files, so that it loads and optimises the code once. This runs around each of them, and
// puts back whatever a file may have changed for the next.
import { afterAll, afterEach, vi } from "vitest";
import { disconnect } from "@/lib/db/client";
import { cleanUp, pace, replaceEnvironment } from "./process-state";

const environment = { ...process.env };

// Octokit paces all of a process's requests by the clock, which a test may set. Each `id` has a pace of its own.
vi.mock("@octokit/plugin-throttling", async (original) => {
  const { throttling } = await original();
  return {
    throttling: (octokit, options) =>
      throttling(octokit, { ...options, throttle: { ...options.throttle, id: pace.id } }),
  };
});

afterEach(() => (pace.renew(), cleanUp("test")));
afterAll(async () => {
  vi.useRealTimers().restoreAllMocks().unstubAllGlobals().unstubAllEnvs();
  pace.renew();
  await disconnect();
  await cleanUp("file");
  replaceEnvironment(environment);
  for (const name of ["flakeproofConfig", "flakeproofSite", "flakeproofPolls"]) delete globalThis[name];
});
