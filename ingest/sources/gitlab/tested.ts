import { z } from "zod";
import { parsePull } from "@/lib/domain/run/prow-path";
import { PAGE_SIZE, unlessGone, type Api } from "../pipelines/api";
import { once, oncePer } from "../pipelines/once";
import type { Tested } from "../pipelines/pipeline";
import { branchOfRef } from "../pipelines/tags";
import { branchSchema, mergeRequestSchema } from "./answers";

const MERGE_REQUEST = /^refs\/merge-requests\/(\d+)\/(head|merge|train)$/;

export interface Trigger {
  ref: string;
  sha: string;
  source: string;
  createdAt: number;
}

/** Tells what pipelines tested. `parents` are those of the pipeline's commit. */
export function testedFinder(api: Api, project: { id: number; repo: string; defaultBranch?: string | null }) {
  const { id, repo } = project;
  // A project can show its pipelines and hide its merge requests.
  const get = <T>(path: string, schema: z.ZodType<T>, query = {}) =>
    api.get(`/projects/${id}/${path}`, schema, query).catch(unlessGone(403));
  const numbered = oncePer((pull: number) => get(`merge_requests/${pull}`, mergeRequestSchema));
  const list = async (query = {}) =>
    (await get("merge_requests", z.array(mergeRequestSchema), { ...query, state: "all", per_page: PAGE_SIZE })) ?? [];
  const latest = once(list);
  const fromBranch = oncePer((branch: string) => list({ source_branch: branch }));
  const branchNamed = oncePer((name: string) => get(`repository/branches/${encodeURIComponent(name)}`, branchSchema));
  /** It is protected, or took merge requests before this one was opened from it. A later one is only stacked on this. */
  const isLasting = async (branch: string, pull: number) =>
    (await latest()).some(({ target_branch, iid }) => target_branch === branch && iid < pull) ||
    (await branchNamed(branch))?.protected;

  /** A push to a merge request's branch tests that request, unless the branch is one that lasts. */
  async function findRequest({ ref, sha, createdAt }: Trigger) {
    const [only, other] = (await fromBranch(ref)).filter(
      (request) =>
        request.source_project_id === id &&
        ((request.created_at ?? 0) <= createdAt || request.sha === sha) &&
        (request.merged_at ?? request.closed_at ?? Infinity) >= createdAt,
    );
    return only && !other && !(await isLasting(ref, only.iid)) ? only : undefined;
  }

  return async (trigger: Trigger, parents: readonly string[]): Promise<Tested> => {
    const { ref, sha, source } = trigger;
    const [, number, kind] = MERGE_REQUEST.exec(ref) ?? [];
    const pull = parsePull(number);
    if (pull) {
      const branch = (await numbered(pull))?.target_branch ?? null;
      // A merged result or a train tests a merge of the base and the head, and not the head itself.
      const [commit = null, head = null] = kind === "head" ? [null, sha] : parents.length === 2 ? parents : [sha];
      return { type: "presubmit", repo, pull, branch, commit, head };
    }
    const request = source === "push" && ref !== project.defaultBranch ? await findRequest(trigger) : undefined;
    if (request)
      return { type: "presubmit", repo, pull: request.iid, branch: request.target_branch, commit: null, head: sha };
    return {
      type: source === "push" ? "postsubmit" : "periodic",
      repo,
      branch: await branchOfRef(ref, branchNamed),
      commit: sha,
      pull: null,
      head: null,
    };
  };
}
