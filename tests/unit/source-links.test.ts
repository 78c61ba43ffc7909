import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { splitName } from "@/ingest/sources/actions/jobs";
import { sourceAt } from "@/ingest/sources/address";

afterEach(() => vi.unstubAllEnvs());

// Proposing a project fetches nothing.
test.each([
  ["https://github.com/Acme/widget.js.git", {}, "https://github.com/Acme/widget.js"],
  ["https://github.com/acme/widget/actions/runs/1/job/2?pr=3", {}, "https://github.com/acme/widget"],
  [
    "https://git.acme.test/acme/widget/",
    { GITHUB_API_URL: "https://git.acme.test/api/v3" },
    "https://git.acme.test/acme/widget",
  ],
  ["https://gitlab.com/acme/infra/widget/-/pipelines/1", {}, "https://gitlab.com/acme/infra/widget"],
  ["https://acme.test/lab/acme/widget.git", { GITLAB_HOST: "acme.test/lab/" }, "https://acme.test/lab/acme/widget"],
])("%s names its project", async (link, env, url) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  expect((await sourceAt(link).propose({})).url).toBe(url);
});

test.each([
  ["https://github.com/acme", /names no repo/],
  ["https://gitlab.com/acme", /names no project/],
  ["https://gitlab.com.acme.test/acme/widget", /is not a source.*GITLAB_HOST/],
])("%s is refused", (link, reason) => expect(() => sourceAt(link)).toThrow(reason));

test("the token of another GitLab is not for gitlab.com", async () => {
  vi.stubEnv("GITLAB_HOST", "https://gitlab.acme.test");
  vi.stubEnv("GITLAB_TOKEN", "reader");
  const warningsOf = async (link) => (await sourceAt(link).propose({})).warnings;
  expect(await warningsOf("https://gitlab.acme.test/acme/widget")).toEqual([]);
  expect(await warningsOf("https://gitlab.com/acme/widget")).toEqual([
    expect.stringContaining("goes only to GITLAB_HOST"),
  ]);
});

test.each([
  ["lint", "lint", []],
  ["test (ubuntu, 3.10)", "test", ["ubuntu", "3.10"]],
  ["call (arm) / build (gcc (old))", "call / build", ["arm", "gcc (old)"]],
  ["Build (fast) docs", "Build (fast) docs", []],
  ["e2e (a, very long...", "e2e", ["a", "very long"]],
])("the job %s is %s, with the leg %j", (name, job, values) => {
  const split = splitName(name);
  expect([split.job, Object.values(split.labels)]).toEqual([job, values]);
});

test("any leg is read back from the name that GitHub gives it", () => {
  const word = fc.stringMatching(/^[a-z0-9][\w.-]{0,8}$/);
  fc.assert(
    fc.property(word, fc.array(word, { minLength: 1, maxLength: 6 }), (job, values) => {
      const split = splitName(`${job} (${values.join(", ")})`);
      expect([split.job, Object.values(split.labels)]).toEqual([job, values]);
    }),
    { seed: 1 },
  );
});
