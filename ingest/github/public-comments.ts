import { distinct } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import type { PullAttempt, PullReport } from "@/lib/contracts/pulls";
import { findReadRepos } from "@/lib/db/github/visibility";
import { findJobsOfErrors, findPrivateJobs } from "@/lib/db/published";
import { parseIssueUrl } from "@/lib/domain/issue/issue";
import type { ErrorNews } from "@/lib/render/markdown/error-news";
import { WITHHELD_EVENT } from "@/lib/render/markdown/withheld";
import { watchedConfig } from "@/lib/answers/watched";

/** Takes out of a comment's content the jobs, issues and PRs that are not known to be public. A count stays, so that the
 * comment gives the same advice as the page. */
export class PublicFilter {
  /** The names of what was taken out. */
  readonly withheld = new Set<string>();

  private constructor(
    private readonly context: Context,
    private readonly jobs: ReadonlySet<string>,
    private readonly repos: ReadonlySet<string>,
  ) {}

  /** Gives a function that makes a filter for a comment in a repo, whose own issues and PRs its readers can see. */
  static async load(context: Context): Promise<(repo: string) => PublicFilter> {
    const jobs = new Set((await findPrivateJobs(context.config)).map(({ name }) => name));
    const repos = (await findReadRepos()).flatMap(({ repo, isPublic }) => (isPublic ? [] : repo));
    return (own) => new PublicFilter(context, jobs, new Set(repos.filter((repo) => repo !== own.toLowerCase())));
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
    return { ...report, jobs, leadsWithVerdict: report.leadsWithVerdict && !hidesVerdict };
  }

  /** An error's title holds only what all its failures share, so one public failure makes it public. */
  async ofNews(news: readonly ErrorNews[]): Promise<ErrorNews[]> {
    if (news.length === 0 || this.jobs.size + this.repos.size === 0) return [...news];
    const jobsOf = await findJobsOfErrors(distinct(news.map(({ id }) => id)));
    const { changes } = await watchedConfig(this.context);
    return news.flatMap(({ event, ...error }) => {
      const jobs = jobsOf(error.id);
      if (jobs.every((job) => this.jobs.has(job)) && jobs.filter((job) => this.hides(this.jobs, job)).length > 0)
        return [];
      const repo = changes.find(({ id }) => id === event?.change)?.repo?.toLowerCase();
      const isHidden = event && (this.hides(this.jobs, event.job) || this.hides(this.repos, repo));
      return { ...error, event: isHidden ? { ...event, text: WITHHELD_EVENT, change: null } : event };
    });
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
