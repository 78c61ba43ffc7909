import { DAY, toIso } from "@/lib/base/time";
import { isSignedIn } from "@/lib/github/credentials";
import { PAGE_SIZE, unlessGone, type Api } from "../pipelines/api";
import { once } from "../pipelines/once";
import type { Attempt, Project } from "../pipelines/pipeline";
import type { HttpOptions } from "../remote/http";
import { jobsSchema, repoSchema, runSchema, runsSchema, type ListedJob } from "./answers";
import { testsReader } from "./artifacts";
import { connectActions } from "./connect";
import { readEnding, withoutRefused, type Access } from "./ending";
import { jobsThatRan, resultOf, splitName } from "./jobs";
import { testedFinder } from "./tested";
import { workflowRunOf, type WorkflowRun } from "./workflow-run";

const BEFORE_ACTIONS = "2018-01-01T00:00:00Z";

/** One repo's workflow runs. */
export class ActionsProject implements Project<WorkflowRun> {
  readonly hasToken = isSignedIn();
  readonly tokenAdvice =
    "Without GITHUB_TOKEN, GitHub gives no logs and no tests, and 60 requests an hour. Set it to see why jobs fail.";
  /** GitHub lists runs by their creation, and lets them be run again for this long. */
  readonly changesUnseenFor = 30 * DAY;
  isPressing = true;
  private readonly api: Api;

  constructor(
    readonly url: string,
    readonly repo: string,
    http: HttpOptions,
    private readonly onWarning: (warning: string) => void,
  ) {
    this.api = connectActions(http, () => this.isPressing);
  }

  /** A renamed repo is asked for by its new name, since the token follows no redirect. */
  private readonly open = once(async () => {
    const { api, hasToken } = this;
    const repo = await api.get(`/repos/${this.repo}`, repoSchema);
    const access: Access = { api, hasToken, base: `/repos/${repo.full_name}`, without: withoutRefused(this.onWarning) };
    return {
      ...access,
      name: repo.full_name,
      isPublic: !repo.private,
      findTested: testedFinder(api, repo.full_name, repo.default_branch),
      testsOf: testsReader(access),
    };
  });

  async isPublic(): Promise<boolean> {
    return (await this.open()).isPublic;
  }

  async list(at: number | undefined, page: number) {
    const { api, base } = await this.open();
    const created = at === undefined ? undefined : `${BEFORE_ACTIONS}..${toIso(at).replace(/\.\d+/, "")}`;
    const { items, hasMore } = await api.page(`${base}/actions/runs`, runsSchema, {
      created,
      per_page: PAGE_SIZE,
      page,
    });
    return { items: items.map(workflowRunOf), hasMore };
  }

  async refresh({ id }: WorkflowRun): Promise<WorkflowRun | null> {
    const { api, base } = await this.open();
    const run = await api.get(`${base}/actions/runs/${id}`, runSchema).catch(unlessGone());
    return run && workflowRunOf(run);
  }

  async listAttempts(run: WorkflowRun): Promise<Attempt[]> {
    const repo = await this.open();
    const listed = await this.listJobs(run);
    const jobs = jobsThatRan(listed);
    const [findTested, readTests] = [once(() => repo.findTested(run)), repo.testsOf(run.id, jobs)];
    const runUrl = `${this.url}/actions/runs/${run.id}`;
    const { host } = new URL(this.url);
    return jobs.map((job) => ({
      ...legOf(job, listed),
      workflow: run.workflow,
      names: [job.name],
      buildId: String(job.id),
      startedAt: job.started_at,
      finishedAt: job.completed_at,
      result: resultOf(job),
      required: null,
      rerunCommand: `gh run rerun ${run.id} --failed --repo ${host === "github.com" ? "" : `${host}/`}${repo.name}`,
      description: null,
      url: `${runUrl}/job/${job.id}`,
      pipelineUrl: job.run_attempt > 1 ? `${runUrl}/attempts/${job.run_attempt}` : runUrl,
      findTested,
      readTests: () => readTests(job),
      readEnding: (needsLog) => readEnding(repo, job, needsLog),
    }));
  }

  /** The listing of all attempts has at times held only the last, so any that it lacks is asked for by itself. */
  private async listJobs({ id, attempts }: WorkflowRun): Promise<ListedJob[]> {
    const { api, base } = await this.open();
    const list = (path: string, query = {}) =>
      api.all(`${base}/actions/runs/${id}${path}/jobs`, jobsSchema, query).catch(unlessGone());
    const jobs = await list("", { filter: "all" });
    for (let attempt = 1; jobs && attempt < attempts; attempt++)
      if (!jobs.some(({ run_attempt }) => run_attempt === attempt))
        jobs.push(...((await list(`/attempts/${attempt}`)) ?? []));
    return jobs ?? [];
  }
}

/** A job's name may leave out one of its matrix's axes. Legs of one name are then told apart by their order. */
function legOf(job: ListedJob, listed: readonly ListedJob[]): Pick<Attempt, "job" | "labels"> {
  const leg = splitName(job.name);
  const twins = listed.filter(({ name, run_attempt }) => name === job.name && run_attempt === job.run_attempt);
  const place = twins.filter(({ id }) => id < job.id).length + 1;
  return twins.length > 1 ? { ...leg, labels: { ...leg.labels, twin: String(place) } } : leg;
}
