import { DAY, toIso } from "@/lib/base/time";
import { Api, PAGE_SIZE, statusOf, unlessGone } from "../pipelines/api";
import { readStepLog } from "../pipelines/downloads";
import { matrixLabels } from "../pipelines/legs";
import { once, oncePer } from "../pipelines/once";
import type { Attempt, Pipeline, Project } from "../pipelines/pipeline";
import type { HttpOptions } from "../remote/http";
import {
  bridgesSchema,
  jobsSchema,
  pipelineSchema,
  pipelinesSchema,
  projectSchema,
  type ListedPipeline,
} from "./answers";
import { hasRun, hasTimedOut, resultOf, splitName } from "./jobs";
import { testsReader } from "./test-report";
import { testedFinder, type Trigger } from "./tested";
import { GitLabTrace } from "./trace";

const CHILD = "parent_pipeline";
/** GitLab allows children and grandchildren. */
const DEEPEST = 2;
const AT_REST = ["success", "failed", "canceled", "skipped", "manual", "scheduled"];
const BY_UPDATE = { order_by: "updated_at", sort: "desc" };

interface GitLabPipeline extends Pipeline, Trigger {}

interface Address {
  server: string;
  repo: string;
  token: string | undefined;
  /** It is the server that the token is for. */
  isOwn: boolean;
}

/** The jobs that started a child pipeline, outermost first. */
type Bridges = readonly { name: string; allow_failure: boolean }[];

function pipelineOf({ id, ref, sha, status, source, created_at, updated_at }: ListedPipeline): GitLabPipeline {
  return {
    ...{ id, ref, sha, source: source ?? "push", createdAt: created_at, at: updated_at },
    stamp: `${status} ${updated_at}`,
    kind: ref.startsWith("refs/merge-requests/") ? "" : `${source} ${ref}`,
    hasFailed: status === "failed",
    isActive: !AT_REST.includes(status) && Date.now() - updated_at < DAY,
    // Such a pipeline holds only the statuses that another system reports.
    isIgnored: source === "external",
  };
}

/** One project's pipelines, each with its children. */
export class GitLabProject implements Project<GitLabPipeline> {
  readonly url: string;
  readonly repo: string;
  readonly hasToken: boolean;
  readonly tokenAdvice: string;
  readonly changesUnseenFor = 0;
  isPressing = true;
  private readonly api: Api;
  private hasWarned = false;

  constructor(
    { server, repo, token, isOwn }: Address,
    http: HttpOptions,
    private readonly onWarning: (warning: string) => void,
  ) {
    [this.url, this.repo, this.hasToken] = [`${server}/${repo}`, repo, token !== undefined];
    const setIt = isOwn ? "Set GITLAB_TOKEN" : `GITLAB_TOKEN goes only to GITLAB_HOST. Set both for ${server}`;
    this.tokenAdvice = `Without a token, GitLab gives no logs, and fewer requests. ${setIt}, with the scope read_api, to see why jobs fail outside their tests.`;
    const advice = token
      ? { refused: "Check the project's name, and that GITLAB_TOKEN has the scope read_api.", limited: "" }
      : { refused: `Check the project's name. ${setIt} if it is private.`, limited: `${setIt} for a higher one.` };
    this.api = new Api({ name: "GitLab", base: `${server}/api/v4`, token: async () => token, advice }, http);
  }

  private readonly open = once(async () => {
    const project = await this.api.get(`/projects/${encodeURIComponent(this.repo)}`, projectSchema);
    const { id, visibility, public_jobs: showsJobs = true, builds_access_level: level } = project;
    return {
      id,
      base: `/projects/${id}`,
      // A public project can keep its pipelines or their logs to its members.
      isPublic: !this.hasToken || (visibility === "public" && showsJobs && level !== "private"),
      findTested: testedFinder(this.api, { id, repo: this.repo, defaultBranch: project.default_branch }),
    };
  });

  async isPublic(): Promise<boolean> {
    return (await this.open()).isPublic;
  }

  async list(at: number | undefined, page: number) {
    const { base } = await this.open();
    // GitLab keeps finer times than it shows.
    const query = { ...BY_UPDATE, updated_before: at && toIso(at + 1), per_page: PAGE_SIZE, page };
    const { items, hasMore } = await this.api.page(`${base}/pipelines`, pipelinesSchema, query);
    return { items: items.map(pipelineOf), hasMore };
  }

  /** A child can change while its parent does not. */
  async listHidden(since: number): Promise<GitLabPipeline[]> {
    const { base } = await this.open();
    const query = { ...BY_UPDATE, source: CHILD, updated_after: toIso(since), per_page: PAGE_SIZE };
    const children: GitLabPipeline[] = [];
    for (let page = 1, hasMore = true; hasMore && page <= 10; page++) {
      const found = await this.api.page(`${base}/pipelines`, pipelinesSchema, { ...query, page });
      children.push(...found.items.map((child) => pipelineOf({ ...child, source: CHILD })));
      hasMore = found.hasMore;
    }
    return children;
  }

  async refresh({ id }: GitLabPipeline): Promise<GitLabPipeline | null> {
    const found = await this.api.get(`${(await this.open()).base}/pipelines/${id}`, pipelineSchema).catch(unlessGone());
    return found && pipelineOf(found);
  }

  async listAttempts(pipeline: GitLabPipeline): Promise<Attempt[]> {
    if (pipeline.source !== CHILD) return this.listFamily(pipeline, pipeline.id, []);
    // A child does not name its parent, but shares its commit.
    for (const root of await this.rootsOf(`${pipeline.sha} ${pipeline.ref}`)) {
      const bridges = await this.findBridgesTo(pipeline.id, root.id, []);
      if (bridges) return this.listFamily(root, pipeline.id, bridges);
    }
    return [];
  }

  private readonly rootsOf = oncePer(async (revision: string) => {
    const [sha, ref] = revision.split(" ");
    return (await this.api.all(`${(await this.open()).base}/pipelines`, pipelinesSchema, { sha, ref })).map(pipelineOf);
  });

  /** The bridges that started a pipeline of this project. Another project's is a source of its own. */
  private readonly childrenOf = oncePer(async (id: number) => {
    const { base, id: projectId } = await this.open();
    const bridges = await this.api.all(`${base}/pipelines/${id}/bridges`, bridgesSchema).catch(unlessGone());
    return (bridges ?? []).flatMap(({ downstream_pipeline: child, name, allow_failure }) =>
      child && (child.project_id ?? projectId) === projectId ? { name, allow_failure, childId: child.id } : [],
    );
  });

  private async findBridgesTo(wanted: number, id: number, above: Bridges): Promise<Bridges | undefined> {
    const children = above.length < DEEPEST ? await this.childrenOf(id) : [];
    const direct = children.find(({ childId }) => childId === wanted);
    if (direct) return [...above, direct];
    for (const bridge of children) {
      const found = await this.findBridgesTo(wanted, bridge.childId, [...above, bridge]);
      if (found) return found;
    }
    return undefined;
  }

  private async listFamily(root: GitLabPipeline, id: number, bridges: Bridges): Promise<Attempt[]> {
    const attempts = await this.listOwn(root, id, bridges);
    for (const bridge of bridges.length < DEEPEST ? await this.childrenOf(id) : [])
      attempts.push(...(await this.listFamily(root, bridge.childId, [...bridges, bridge])));
    return attempts;
  }

  private async listOwn(root: GitLabPipeline, id: number, bridges: Bridges): Promise<Attempt[]> {
    const { base, findTested } = await this.open();
    const path = `${base}/pipelines/${id}`;
    const jobs = (await this.api.all(`${path}/jobs`, jobsSchema, { include_retried: true }).catch(unlessGone())) ?? [];
    const readTests = testsReader(this.api, base, id, jobs);
    const trigger = bridges.map(({ name }) => name).join(" / ");
    return jobs.filter(hasRun).map((job) => {
      const { job: name, values, shard } = splitName(job.name);
      const reason = job.status === "failed" ? job.failure_reason?.replaceAll("_", " ") : undefined;
      return {
        job: name,
        labels: { ...matrixLabels(values), ...(shard && { shard }), ...(trigger && { trigger }) },
        names: [...bridges.map(({ name }) => name), job.name],
        buildId: String(job.id),
        startedAt: job.started_at,
        finishedAt: job.finished_at ?? null,
        result: resultOf(job),
        required: ![job, ...bridges].some(({ allow_failure }) => allow_failure),
        rerunCommand: `glab ci retry ${job.id} --repo ${this.url}`,
        description: reason ?? null,
        url: `${this.url}/-/jobs/${job.id}`,
        pipelineUrl: `${this.url}/-/pipelines/${id}`,
        findTested: () => findTested(root, job.commit?.parent_ids ?? []),
        readTests: () => readTests(job),
        readEnding: async (needsLog) => ({
          timedOut: hasTimedOut(job),
          log: needsLog && job.status === "failed" ? await this.readTrace(`${base}/jobs/${job.id}/trace`) : undefined,
        }),
      };
    });
  }

  private async readTrace(path: string) {
    if (!this.hasToken) return undefined;
    return readStepLog(this.api, path, new GitLabTrace()).catch((error: unknown) => {
      if (statusOf(error) === 403 && !this.hasWarned) {
        this.hasWarned = true;
        this.onWarning(
          "GitLab refuses to give logs, so runs are stored without. Mend the token, then sync with --full.",
        );
      }
      return unlessGone(403)(error) ?? undefined;
    });
  }
}
