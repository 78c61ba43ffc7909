import { DAY } from "@/lib/base/time";
import type { Pipeline } from "../pipelines/pipeline";
import type { ListedRun } from "./answers";

export const PULL_EVENTS = ["pull_request", "pull_request_target"];
/** Any other, such as a comment or the end of another workflow, names the default branch whatever it tests. */
const EVENTS = [
  ...PULL_EVENTS,
  "merge_group",
  "push",
  "schedule",
  "workflow_dispatch",
  "repository_dispatch",
  "release",
];
/** The workflow that `init --pages` writes. */
const OWN_WORKFLOW = "flakeproof";
const NEVER_BEGUN = ["skipped", "action_required", "startup_failure"];

export interface WorkflowRun extends Pipeline {
  /** By its file, since a workflow's title is neither unique nor lasting. */
  workflow: string;
  event: string;
  attempts: number;
  sha: string;
  branch: string | null;
  headRepo: string | null;
  /** The open PRs of this repo that have its branch as their head. */
  pulls: { number: number; base: string }[];
}

export function workflowRunOf(run: ListedRun): WorkflowRun {
  const { id, event, status, conclusion, run_attempt: attempts, head_branch: branch } = run;
  const workflow = run.path.replace(/@.*/, "").replace(/^.*\/|\.ya?ml$/g, "");
  const isOnPull = PULL_EVENTS.includes(event) || event === "merge_group";
  const own = (run.pull_requests ?? []).filter(({ base }) => base.repo.id === run.repository.id);
  return {
    ...{ id, workflow, event, attempts, branch },
    at: run.created_at,
    stamp: `${attempts} ${conclusion} ${run.updated_at}`,
    kind: `${workflow} ${isOnPull ? "" : branch}`,
    hasFailed: conclusion !== "success" || attempts > 1,
    // A run can wait for approval for weeks.
    isActive: status !== "completed" && Date.now() - run.updated_at < DAY,
    isIgnored:
      !EVENTS.includes(event) ||
      workflow === OWN_WORKFLOW ||
      (attempts === 1 && NEVER_BEGUN.includes(conclusion ?? "")),
    sha: run.head_sha,
    headRepo: run.head_repository?.full_name ?? null,
    pulls: own.map(({ number, base }) => ({ number, base: base.ref })),
  };
}
