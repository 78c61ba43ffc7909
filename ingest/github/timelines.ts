import { DAY, HOUR } from "@/lib/base/time";
import type { Change, Config } from "@/lib/config";
import { findTracker, saveIssueEvents, saveIssueFacts } from "@/lib/db/github/issues";
import { findMovedIssues, saveIssueMove } from "@/lib/db/github/moved-issues";
import { findReadings, saveReading } from "@/lib/db/github/readings";
import { isLinking, keyOf, type IssueEvent, type Numbered } from "@/lib/domain/issue/issue";
import { couldBeOnGitHub } from "@/lib/domain/run/pull";
import { lookUpThread, lookUpTimeline } from "@/lib/github/issues";
import { SIDE_REACH } from "@/lib/judge/verdict/split";
import type { Round, Urgency } from "./round";
import { namedIssuesOf, storeThreads } from "./store-threads";

/** How long an answer is believed about something that no list of updates covers. */
const RECHECK_AFTER = 6 * HOUR;
/** The events of a longer timeline are left to the lists. */
const MOST_PAGES = 5;

/** Reads single issues and PRs. A timeline shows the PRs that mention one, however long ago, and from whichever repo. */
export class Timelines {
  private readonly asked = new Set<string>();

  constructor(
    private readonly round: Round,
    private readonly config: Config,
    /** The repos whose lists of updates are read, and those that real jobs test. */
    private readonly repos: { read: readonly string[]; tested: readonly string[] },
  ) {}

  /** The issues that no list covers. The config can name one that has no label or is in any repo, and one can be
   * transferred to any repo. */
  async singleIssues(): Promise<void> {
    const [readingOf, { issues }, moves] = [await findReadings(), await findTracker(), await findMovedIssues()];
    const isListed = ({ repo }: Numbered) => this.repos.read.includes(repo);
    const named = namedIssuesOf(this.config)
      .filter((name) => isListed(name) || name.host === "github.com")
      .map((name) => moves.get(keyOf(name)) ?? name);
    for (const name of [...named, ...[...moves.values()].filter((to) => issues.has(keyOf(to)))]) {
      if (isListed(name) && issues.has(keyOf(name))) continue;
      if (Date.now() - (readingOf(name.repo, `issue ${name.number}`).readAt ?? 0) >= RECHECK_AFTER)
        await this.readIssue(name);
    }
  }

  private async readIssue(name: Numbered): Promise<void> {
    if (this.asked.has(`issue ${keyOf(name)}`)) return;
    this.asked.add(`issue ${keyOf(name)}`);
    const thread = await this.round.ask(name.repo, keyOf(name), (github) => lookUpThread(github, name));
    if (thread === undefined) return;
    if (thread && keyOf(thread) !== keyOf(name)) {
      await saveIssueMove(name, thread);
      // Earlier releases filed it under its old repo and its new number.
      const copies = [...(await findTracker()).issues.values()].filter(({ url }) => url === thread.url);
      await saveIssueFacts({ dropped: [name, ...copies] });
    }
    if (thread) await storeThreads([thread], this.config);
    const { repo, number } = thread ?? name;
    await saveReading(repo, `issue ${number}`, { readAt: Date.now() });
  }

  /** Those of the linked issues that are open, or else of the closed ones; the latest first. */
  async ofLinkedIssues(state: "open" | "closed"): Promise<void> {
    const [readingOf, { issues, links }] = [await findReadings(), await findTracker()];
    const linked = new Set(links.filter(({ reason }) => isLinking(reason)).map(keyOf));
    const wanted = [...issues.values()].filter(
      (issue) => linked.has(keyOf(issue)) && (issue.closedAt === null) === (state === "open"),
    );
    // A mention does not count as an update, so a PR in a repo that is not listed would go unseen.
    const missesMentions = this.repos.tested.some((repo) => !this.repos.read.includes(repo));
    for (const issue of wanted.sort((a, b) => b.updatedAt - a.updatedAt)) {
      const { cursor, readAt } = readingOf(issue.repo, subjectOf(issue));
      const isOld = state === "open" && Date.now() - (readAt ?? 0) > (missesMentions ? HOUR : DAY);
      if (cursor === issue.updatedAt && !isOld) continue;
      const events = await this.read(issue, cursor === issue.updatedAt ? "spare" : "needed", issue.updatedAt);
      if (events && JSON.stringify(events) !== JSON.stringify(issue.events)) await saveIssueEvents(issue, events);
    }
  }

  /** Finds the cherry-picks and reverts of merged changes, and the reverts of those. Returns whether any timeline was read. */
  async ofChanges(changes: readonly Change[]): Promise<boolean> {
    const readingOf = await findReadings();
    let hasRead = false;
    for (const change of changes) {
      const repo = change.repo?.toLowerCase() ?? "";
      const landings = [change, ...(change.backports ?? [])];
      for (const { pull: number, mergedAt } of [...landings, ...landings.flatMap(({ revert }) => revert ?? [])]) {
        if (!number || mergedAt === undefined || !couldBeOnGitHub({ repo })) continue;
        const { readAt } = readingOf(repo, subjectOf({ repo, number }));
        // Most follow-ups come soon after the merge, so the gaps between looks grow with its age.
        const isDue =
          readAt === null ||
          (!this.repos.read.includes(repo) &&
            readAt < mergedAt + SIDE_REACH &&
            Date.now() - readAt > Math.max(HOUR, (readAt - mergedAt) / 4));
        if (isDue && (await this.read({ repo, number }, readAt === null ? "needed" : "spare"))) hasRead = true;
      }
    }
    return hasRead;
  }

  private async read(name: Numbered, urgency: Urgency, cursor?: number): Promise<IssueEvent[] | null | undefined> {
    if (this.asked.has(keyOf(name))) return undefined;
    this.asked.add(keyOf(name));
    const events: IssueEvent[] = [];
    const followed = [name.repo, ...this.repos.read, ...this.repos.tested];
    let found: Awaited<ReturnType<typeof lookUpTimeline>> | undefined;
    for (let page = 1; page <= MOST_PAGES && (page === 1 || found?.hasMore); page++) {
      const what = `the timeline of ${keyOf(name)}`;
      found = await this.round.ask(name.repo, what, (github) => lookUpTimeline(github, name, page), urgency);
      if (found === undefined) return undefined;
      if (found?.hasMoved) await this.readIssue(name);
      events.push(...(found?.events ?? []));
      // Anyone can mention an issue from a repo of their own.
      const pulls = (found?.mentioning ?? []).filter(({ pull, repo }) => pull && followed.includes(repo));
      await storeThreads(pulls, this.config);
    }
    await saveReading(name.repo, subjectOf(name), { cursor, readAt: Date.now() });
    return found && events;
  }
}

const subjectOf = ({ number }: Numbered) => `timeline ${number}`;
