import { MINUTE } from "@/lib/base/time";
import { IN_QUEUE } from "@/lib/domain/pull/merge-queue";
import { parsePull } from "@/lib/domain/run/prow-path";
import { PAGE_SIZE, unlessGone, type Api } from "../pipelines/api";
import { oncePer } from "../pipelines/once";
import type { Tested } from "../pipelines/pipeline";
import { branchOfRef } from "../pipelines/tags";
import { branchSchema, pullsSchema, type ListedPull } from "./answers";
import { PULL_EVENTS, type WorkflowRun } from "./workflow-run";

const QUEUED = /^gh-readonly-queue\/(.+)\/pr-(\d+)-([0-9a-f]+)$/;
/** A push tests a PR's head alone, and its own event tests the merge, so one passing does not clear the other. */
const PUSH = { event: "push" };
/** So many pages of the latest PRs are shared by all runs. An older PR costs a request of its own. */
const SHARED_PAGES = 3;
/** A run is listed a moment after the event that started it. */
const DELAY = 5 * MINUTE;

/** Tells what workflow runs tested. GitHub names a run's PR only while that is open, and never a fork's. */
export function testedFinder(api: Api, repo: string, defaultBranch: string | undefined) {
  const list = (query: object) =>
    api
      .page(`/repos/${repo}/pulls`, pullsSchema, { state: "all", per_page: PAGE_SIZE, ...query })
      .catch((error: unknown) => unlessGone()(error) ?? { items: [], hasMore: false });
  const latest = oncePer((page: number) => list({ sort: "updated", direction: "desc", page }));
  const fromHead = oncePer((head: string) => list({ head }));
  const branchNamed = oncePer((branch: string) =>
    api.get(`/repos/${repo}/branches/${encodeURIComponent(branch)}`, branchSchema).catch(unlessGone()),
  );
  /** It is protected, or took PRs before this one was opened from it. A later one is only stacked on this. */
  const isLasting = async (branch: string, pull: number) =>
    (await latest(1)).items.some(({ base, number }) => base.ref === branch && number < pull) ||
    (await branchNamed(branch))?.protected;

  async function findPull(run: WorkflowRun): Promise<{ number: number; base: string } | undefined> {
    const isPush = run.event === "push";
    // A branch's name may be used again, so the PR must have been open at the time.
    const fits = ({ head, created_at, closed_at }: ListedPull) =>
      head.ref === run.branch &&
      (head.repo && run.headRepo
        ? head.repo.full_name === run.headRepo
        : head.sha === run.sha || (!run.headRepo && !head.repo)) &&
      (created_at <= run.at + DELAY || (isPush && head.sha === run.sha)) &&
      (closed_at ?? Infinity) >= run.at - (isPush ? 0 : DELAY);
    function choose(pulls: ListedPull[]) {
      const found = pulls.filter(fits);
      const [only, other] = found.length > 1 ? found.filter(({ head }) => head.sha === run.sha) : found;
      return only && !other ? { number: only.number, base: only.base.ref } : undefined;
    }
    for (let page = 1; page <= SHARED_PAGES; page++) {
      const { items, hasMore } = await latest(page);
      const found = choose(items);
      if (found || !hasMore) return found;
    }
    return run.headRepo ? choose((await fromHead(`${run.headRepo.split("/")[0]}:${run.branch}`)).items) : undefined;
  }

  return async (run: WorkflowRun): Promise<Tested> => {
    const { event, branch, sha } = run;
    const onPull = (pull: number | null | undefined, base?: string, commit?: string): Tested => ({
      ...{ type: "presubmit", repo, head: sha },
      ...{ pull: pull ?? null, branch: base ?? null, commit: commit ?? null },
    });
    const [, base, queued, commit] = QUEUED.exec(branch ?? "") ?? [];
    if (queued || event === "merge_group") return { ...onPull(parsePull(queued), base, commit), labels: IN_QUEUE };

    // A push to a PR's branch tests that PR, unless the branch is one that lasts.
    const isOnPull = PULL_EVENTS.includes(event);
    if (isOnPull || (event === "push" && branch !== null && branch !== defaultBranch)) {
      const pull = run.pulls.length === 1 ? run.pulls[0] : ((await findPull(run)) ?? undefined);
      if (isOnPull) return onPull(pull?.number, pull?.base);
      if (pull && !(await isLasting(branch!, pull.number))) return { ...onPull(pull.number, pull.base), labels: PUSH };
    }
    const type = event === "push" ? "postsubmit" : "periodic";
    return { type, repo, branch: await branchOfRef(branch, branchNamed), commit: sha, pull: null, head: null };
  };
}
