import type { Config } from "@/lib/config";
import { MINUTE } from "@/lib/base/time";
import { findReadings, saveReading, UPDATES, type Reading } from "@/lib/db/github/readings";
import { ISSUE_LABELS } from "@/lib/domain/issue/issue";
import { listThreads, type ThreadQuery } from "@/lib/github/issues";
import type { Round, Urgency } from "./round";
import { storeThreads } from "./store-threads";

/** An update can take a moment to show in GitHub's lists. */
const OVERLAP = MINUTE;

type Filter = Pick<ThreadQuery, "state" | "labels">;

/** Reads a repo's issues and PRs. One list without a label carries every later change: new issues, labels that were
 * taken off, fixes, cherry-picks and reverts. The other lists catch up on the past, once. */
export class IssueLists {
  constructor(
    private readonly round: Round,
    private readonly config: Config,
    private readonly repo: string,
    /** Closed issues and PRs from before this time are not needed. */
    private readonly horizon: number,
  ) {}

  async updates(): Promise<void> {
    const { cursor } = await this.reading(UPDATES);
    if (cursor !== null) return this.readOn(UPDATES, { state: "all" }, cursor - OVERLAP, Infinity, "poll");
    const newest = await this.page({ state: "all", direction: "desc" }, "poll");
    if (!newest) return;
    const times = newest.threads.map(({ updatedAt }) => updatedAt);
    const covered = { since: newest.hasMore ? Math.min(...times) : 0, cursor: Math.max(OVERLAP, ...times) };
    await saveReading(this.repo, UPDATES, { ...covered, readAt: Date.now() });
  }

  async openIssues(): Promise<void> {
    for (const labels of ISSUE_LABELS) await this.catchUp(`open ${labels}`, { state: "open", labels }, 0, "needed");
  }

  async closedIssues(): Promise<void> {
    for (const labels of ISSUE_LABELS)
      await this.catchUp(`closed ${labels}`, { state: "closed", labels }, this.horizon, "needed");
  }

  /** Finds the older PRs that link an error's page and close no issue. */
  earlierPulls(): Promise<void> {
    return this.catchUp("earlier", { state: "all" }, this.horizon, "spare");
  }

  /** Reads a list from `since` up to where the list of updates begins. */
  private async catchUp(subject: string, filter: Filter, since: number, urgency: Urgency): Promise<void> {
    const end = (await this.reading(UPDATES)).since;
    if (end === null || end <= since) return;
    const last = await this.reading(subject);
    // Older runs may have been imported since the list was begun.
    const isBegun = last.since !== null && last.since <= since;
    if (isBegun && last.readAt !== null) return;
    if (!isBegun) await saveReading(this.repo, subject, { since, cursor: since, readAt: null });
    await this.readOn(subject, filter, isBegun ? last.cursor! : since, end, urgency);
  }

  /** Goes by time, not by page, so that it can stop anywhere and misses nothing that moves meanwhile. */
  private async readOn(subject: string, filter: Filter, start: number, end: number, urgency: Urgency): Promise<void> {
    for (let [since, page] = [start, 1]; ;) {
      const found = await this.page({ ...filter, direction: "asc", since, page }, urgency);
      if (!found) return;
      const cursor = found.threads.at(-1)?.updatedAt;
      const isDone = !found.hasMore || cursor === undefined || cursor > end;
      await saveReading(this.repo, subject, { cursor, readAt: isDone ? Date.now() : undefined });
      if (isDone) return;
      // More than a page of threads can share one second.
      [since, page] = cursor > since ? [cursor, 1] : [since, page + 1];
    }
  }

  private async page(query: ThreadQuery, urgency: Urgency) {
    const { round, repo } = this;
    const found = await round.ask(repo, `the issues of ${repo}`, (github) => listThreads(github, repo, query), urgency);
    if (found === null)
      round.warn(repo, `GitHub knows no repo ${repo}. A private one needs GITHUB_TOKEN; issues: [] reads no issues.`);
    if (found) await storeThreads(found.threads, this.config);
    return found;
  }

  private async reading(subject: string): Promise<Reading> {
    return (await findReadings(subject))(this.repo, subject);
  }
}
