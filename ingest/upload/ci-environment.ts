import { readFileSync } from "node:fs";
import type { UploadFields } from "@/lib/contracts/upload";
import { shortHash } from "@/lib/base/hash";
import { oneLine } from "@/lib/base/text";
import { IN_QUEUE } from "@/lib/domain/pull/merge-queue";
import type { Labels } from "@/lib/domain/run/run";

type Environment = Record<string, string | undefined>;

/** What GitLab CI's or GitHub Actions' standard variables say about the run that this process is part of. */
export function fieldsFromEnvironment(env: Environment, labels: Labels): UploadFields {
  const fields =
    env.GITLAB_CI || env.CI_JOB_ID
      ? fromGitLab(env)
      : env.GITHUB_ACTIONS || env.GITHUB_RUN_ID
        ? fromGitHub(env, labels)
        : {};
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
}

function fromGitLab(env: Environment): UploadFields {
  // `parallel: 3` names its jobs "test 1/3" and so on. They are shards of one build; a matrix's jobs are not.
  const sharded = /^(.+) \d+\/\d+$/.exec(env.CI_JOB_NAME ?? "")?.[1];
  const pull = env.CI_MERGE_REQUEST_IID;
  return {
    job: sharded ?? env.CI_JOB_NAME,
    build: sharded ? env.CI_PIPELINE_ID : env.CI_JOB_ID,
    // A retry has the same name and a higher ID.
    ...(sharded && { shard: env.CI_JOB_NAME, attempt: env.CI_JOB_ID }),
    result: env.CI_JOB_STATUS === "running" ? undefined : env.CI_JOB_STATUS,
    type: pull ? "presubmit" : env.CI_PIPELINE_SOURCE === "push" ? "postsubmit" : "periodic",
    repo: env.CI_MERGE_REQUEST_PROJECT_PATH || env.CI_PROJECT_PATH,
    branch: env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME || env.CI_COMMIT_BRANCH || env.CI_COMMIT_REF_NAME,
    pull,
    commit: pull ? env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || env.CI_MERGE_REQUEST_DIFF_BASE_SHA : env.CI_COMMIT_SHA,
    head: pull && (env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA),
    url: sharded ? env.CI_PIPELINE_URL : env.CI_JOB_URL,
    startedAt: env.CI_JOB_STARTED_AT,
  };
}

function fromGitHub(env: Environment, labels: Labels): UploadFields {
  const { pull, branch, commit, head, label } = revisionOnGitHub(env);
  const attempt = Number(env.GITHUB_RUN_ATTEMPT) > 1 ? env.GITHUB_RUN_ATTEMPT : undefined;
  // Every leg of a matrix has the same job name and run ID, so only the labels tell them apart.
  const variant = Object.keys(labels).length > 0 ? shortHash(labels).slice(0, 6) : undefined;
  const runUrl = `${env.GITHUB_SERVER_URL || "https://github.com"}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
  return {
    job: env.GITHUB_JOB,
    workflow: workflowOf(env),
    build: env.GITHUB_RUN_ID && [env.GITHUB_RUN_ID, attempt, variant].filter(Boolean).join("-"),
    type: pull ? "presubmit" : env.GITHUB_EVENT_NAME === "push" ? "postsubmit" : "periodic",
    repo: env.GITHUB_REPOSITORY,
    branch,
    pull,
    commit,
    head,
    label,
    url: env.GITHUB_REPOSITORY && env.GITHUB_RUN_ID && (attempt ? `${runUrl}/attempts/${attempt}` : runUrl),
  };
}

/** By its file, since a workflow's title is neither unique nor lasting. */
function workflowOf(env: Environment): string {
  const file = /\.github\/workflows\/([^/]+?)\.ya?ml(@|$)/.exec(
    env.GITHUB_WORKFLOW_REF || env.GITHUB_WORKFLOW || "",
  )?.[1];
  return oneLine(file ?? env.GITHUB_WORKFLOW ?? "")
    .trim()
    .slice(0, 100);
}

function revisionOnGitHub(env: Environment): UploadFields {
  const ref = env.GITHUB_REF ?? "";
  const queued = /^refs\/heads\/gh-readonly-queue\/(?<branch>.+)\/pr-(?<pull>\d+)-(?<commit>[0-9a-f]+)$/.exec(ref);
  if (queued)
    return { ...queued.groups, head: env.GITHUB_SHA, label: Object.entries(IN_QUEUE).map((pair) => pair.join("=")) };
  const event = readPullEvent(env.GITHUB_EVENT_PATH);
  // The ref of pull_request_target is the base branch, so only its event names the PR.
  const pull = /^refs\/pull\/(\d+)\//.exec(ref)?.[1] ?? event?.number?.toString();
  if (!pull) return { branch: env.GITHUB_REF_NAME, commit: env.GITHUB_SHA };
  // On a PR, GITHUB_SHA is a trial merge. It stands in for the revision only when the event cannot be read.
  return { pull, branch: env.GITHUB_BASE_REF, commit: event?.base?.sha ?? env.GITHUB_SHA, head: event?.head?.sha };
}

function readPullEvent(
  file: string | undefined,
): { number?: number; base?: { sha?: string }; head?: { sha?: string } } | undefined {
  try {
    return JSON.parse(readFileSync(file ?? "", "utf8")).pull_request;
  } catch {
    return undefined;
  }
}
