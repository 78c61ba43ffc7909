import { distinct } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import type { PullAttempt, PullReport } from "@/lib/contracts/pulls";
import { findTracker, type Tracker } from "@/lib/db/github/issues";
import { findReadRepos } from "@/lib/db/github/visibility";
import { findJobsOfErrors, findPrivateJobs } from "@/lib/db/published";
import { isLinking, parseIssueUrl, type ErrorLink } from "@/lib/domain/issue/issue";
import type { ErrorNews } from "@/lib/render/markdown/error-news";
import { findNewsOfLinks } from "./error-news";

/** Takes out of a comment's content the jobs, issues and PRs that are not known to be public. A count stays, so that the
 * comment gives the same advice as the page. */
export class PublicFilter {
  /** The names of what was taken out. */
  readonly withheld = new Set<string>();

  private constructor(
    private readonly context: Context,
    private readonly jobs: ReadonlySet<string>,
    private readonly repos: ReadonlySet<string>,
    private readonly tracker: Tracker,
  ) {}

  /** Gives a function that makes a filter for a comment in a repo, whose own issues and PRs its readers can see. */
  static async load(context: Context): Promise<(repo: string) => PublicFilter> {
    const jobs = new Set((await findPrivateJobs(context.config)).map(({ name }) => name));
    const repos = (await findReadRepos()).flatMap(({ repo, isPublic }) => (isPublic ? [] : repo));
    const tracker = await findTracker();
    return (own) =>
      new PublicFilter(context, jobs, new Set(repos.filter((repo) => repo !== own.toLowerCase())), tracker);
  }

  ofPull(report: PullReport): PullReport {
    const jobs = report.jobs
      .filter(({ job }) => !this.hides(this.jobs, job))
      .map((job) => ({
        ...job,
        attempts: job.attempts.map((run) => this.ofAttempt(run)),
        results: job.results.map((result) => ({ ...result, run: this.ofAttempt(result.run) })),
      }));
    const hidesVerdict =
      report.leadsWithVerdict && report.change.comparisons.some(({ job }) => this.hides(this.jobs, job));
    const { errorId, overall } = report.change;
    // The next step tells whether the error's issues are closed.
    const hidesStep = report.leadsWithVerdict && errorId !== null && this.hidesLinksOf(errorId);
    const change = hidesStep ? { ...report.change, overall: { ...overall, nextStep: null } } : report.change;
    return { ...report, jobs, change, leadsWithVerdict: report.leadsWithVerdict && !hidesVerdict };
  }

  get hidesAnything(): boolean {
    return this.jobs.size + this.repos.size > 0;
  }

  /** What the public runs, issues and fixes alone say of these links' errors. An error's title holds only what all its
   * failures share, so one public failure makes it public. */
  async ofLinks(links: readonly ErrorLink[]): Promise<ErrorNews[]> {
    const { context, jobs, repos } = this;
    if (links.length === 0 || !this.hidesAnything) return findNewsOfLinks(context, links);
    const ids = distinct(links.map(({ errorId }) => errorId));
    const jobsOf = await findJobsOfErrors(ids);
    for (const id of ids) {
      for (const job of jobsOf(id)) this.hides(jobs, job);
      this.hidesLinksOf(id);
    }
    return findNewsOfLinks(context, links, { jobs, repos });
  }

  private hidesLinksOf(errorId: string): boolean {
    const links = this.tracker.linksOfError.get(errorId) ?? [];
    return (
      links.filter(({ repo, reason }) => (isLinking(reason) || reason === "fix") && this.hides(this.repos, repo))
        .length > 0
    );
  }

  private ofAttempt(run: PullAttempt): PullAttempt {
    if (!run.diagnosis) return run;
    const errors = run.diagnosis.errors.map((error) =>
      this.hides(this.repos, parseIssueUrl(error.issue ?? "")?.repo) ? { ...error, issue: null } : error,
    );
    return { ...run, diagnosis: { ...run.diagnosis, errors } };
  }

  private hides(names: ReadonlySet<string>, name: string | null | undefined): boolean {
    if (!name || !names.has(name)) return false;
    this.withheld.add(name);
    return true;
  }
}
