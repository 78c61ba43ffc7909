import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { fieldsFromEnvironment } from "@/ingest/upload/ci-environment";
import { temporaryFolder } from "../support/database";

const [BASE, HEAD, SHA] = ["a", "b", "c"].map((digit) => digit.repeat(40));
const GITLAB = {
  GITLAB_CI: "true",
  CI_JOB_NAME: "e2e",
  CI_JOB_ID: "901",
  CI_PIPELINE_ID: "55",
  CI_JOB_STATUS: "running",
  CI_PIPELINE_SOURCE: "push",
  CI_PROJECT_PATH: "acme/tools/widget",
  CI_COMMIT_REF_NAME: "main",
  CI_COMMIT_SHA: SHA,
  CI_JOB_URL: "https://gitlab.example/jobs/901",
  CI_PIPELINE_URL: "https://gitlab.example/pipelines/55",
};
const MERGE_REQUEST = {
  ...GITLAB,
  CI_PIPELINE_SOURCE: "merge_request_event",
  CI_COMMIT_REF_NAME: "fix",
  CI_MERGE_REQUEST_IID: "7",
  CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
  CI_MERGE_REQUEST_DIFF_BASE_SHA: BASE,
  CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "",
  CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "",
};
const GITHUB = {
  GITHUB_ACTIONS: "true",
  GITHUB_JOB: "e2e",
  GITHUB_RUN_ID: "1658821493",
  GITHUB_RUN_ATTEMPT: "1",
  GITHUB_EVENT_NAME: "push",
  GITHUB_SERVER_URL: "https://github.example",
  GITHUB_REPOSITORY: "acme/widget",
  GITHUB_REF: "refs/heads/main",
  GITHUB_REF_NAME: "main",
  GITHUB_BASE_REF: "",
  GITHUB_SHA: SHA,
};
const RUN_URL = "https://github.example/acme/widget/actions/runs/1658821493";
const EVENT = path.join(temporaryFolder(), "event.json");
writeFileSync(EVENT, JSON.stringify({ pull_request: { number: 7, base: { sha: BASE }, head: { sha: HEAD } } }));
const PULL = {
  ...GITHUB,
  GITHUB_EVENT_NAME: "pull_request",
  GITHUB_REF: "refs/pull/7/merge",
  GITHUB_REF_NAME: "7/merge",
  GITHUB_BASE_REF: "main",
  GITHUB_EVENT_PATH: EVENT,
};
const ON_PULL = { type: "presubmit", pull: "7", branch: "main", commit: BASE, head: HEAD };
const QUEUE = `gh-readonly-queue/release/1.2/pr-7-${BASE}`;

test.each([
  [
    "a GitLab push",
    GITLAB,
    {
      job: "e2e",
      build: "901",
      type: "postsubmit",
      repo: "acme/tools/widget",
      branch: "main",
      commit: SHA,
      url: GITLAB.CI_JOB_URL,
    },
  ],
  ["a GitLab schedule", { ...GITLAB, CI_PIPELINE_SOURCE: "schedule" }, { type: "periodic" }],
  ["GitLab's after_script", { ...GITLAB, CI_JOB_STATUS: "failed" }, { result: "failed" }],
  ["a merge request", MERGE_REQUEST, { ...ON_PULL, head: SHA }],
  ["a merged result", { ...MERGE_REQUEST, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: HEAD }, ON_PULL],
  [
    "a GitLab shard",
    { ...GITLAB, CI_JOB_NAME: "e2e 2/3" },
    { job: "e2e", build: "55", shard: "e2e 2/3", attempt: GITLAB.CI_JOB_ID, url: GITLAB.CI_PIPELINE_URL },
  ],
  [
    "a GitHub push",
    GITHUB,
    {
      job: "e2e",
      build: "1658821493",
      type: "postsubmit",
      repo: "acme/widget",
      branch: "main",
      commit: SHA,
      url: RUN_URL,
    },
  ],
  ["a GitHub rerun", { ...GITHUB, GITHUB_RUN_ATTEMPT: "2" }, { build: "1658821493-2", url: `${RUN_URL}/attempts/2` }],
  [
    "a workflow, by its file",
    {
      ...GITHUB,
      GITHUB_WORKFLOW: "CI",
      GITHUB_WORKFLOW_REF: "acme/widget/.github/workflows/ci.yml@refs/heads/a/b.yml",
    },
    { job: "e2e", workflow: "ci" },
  ],
  ["a workflow of which only the title is known", { ...GITHUB, GITHUB_WORKFLOW: "Nightly" }, { workflow: "Nightly" }],
  ["a pull request", PULL, ON_PULL],
  ["a pull request whose event is gone", { ...PULL, GITHUB_EVENT_PATH: `${EVENT}.gone` }, { pull: "7", commit: SHA }],
  [
    "pull_request_target, whose ref is the base",
    { ...PULL, GITHUB_EVENT_NAME: "pull_request_target", GITHUB_REF: "refs/heads/main" },
    ON_PULL,
  ],
  [
    "a merge queue",
    { ...GITHUB, GITHUB_EVENT_NAME: "merge_group", GITHUB_REF: `refs/heads/${QUEUE}`, GITHUB_REF_NAME: QUEUE },
    { ...ON_PULL, branch: "release/1.2", head: SHA, label: ["merge_queue=true"] },
  ],
])("%s", (_, env, fields) => expect(fieldsFromEnvironment(env, {})).toMatchObject(fields));

test("a job that is still running gives no result, and no CI system gives nothing", () => {
  expect(fieldsFromEnvironment(GITLAB, {})).not.toHaveProperty("result");
  expect(fieldsFromEnvironment({ CI: "true" }, {})).toEqual({});
});

test("the legs of a GitHub matrix are builds of their own", () => {
  const builds = ["capo", "capm3", "capo"].map((infra) => fieldsFromEnvironment(GITHUB, { infra }).build);
  expect([builds[0] === builds[1], builds[0] === builds[2]]).toEqual([false, true]);
});
