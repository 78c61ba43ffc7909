import type { Change, Config } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { IssueReport } from "@/lib/contracts/life";
import { findTracker, type Tracker } from "@/lib/db/github/issues";
import { errorOf } from "@/lib/domain/failure/describe-error";
import { closedAtOf, isLinking, keyOf, parseIssueUrl, wasResolved, type Issue } from "@/lib/domain/issue/issue";
import { rankOf } from "@/lib/domain/issue/links";

const MOST_SUGGESTIONS = 5;

export interface ErrorIssues {
  /** Linked ones first, and of those the open ones. */
  reports: IssueReport[];
  linked: Issue[];
  /** When the last linked issue was closed as done; `null` if one is open, or none was. */
  closedAt: number | null;
}

/** The link of the issue that the config names, or else of the first linked one. */
export function linkedIssueOf({ reports }: ErrorIssues): string | null {
  const linked = reports.filter(({ match }) => match === "linked");
  return (linked.find(({ reason }) => reason === "config") ?? linked[0])?.url ?? null;
}

/** Gives the link of each error's linked issue. */
export async function issueFinder({ config }: Context, until = Infinity): Promise<(errorId: string) => string | null> {
  const tracker = await findTracker();
  return (errorId) => linkedIssueOf(findIssuesOfError(errorId, tracker, config, until));
}

/** Whether a change has issues, and all were closed at a time. They are its errors', or else those that its PR closes. */
export function areIssuesClosed(
  { repo, pull }: Change,
  errorIds: readonly string[],
  tracker: Tracker,
  config: Config,
  until: number,
): boolean {
  const linked = errorIds
    .flatMap((id) => findIssuesOfError(id, tracker, config, until).reports)
    .filter(({ match }) => match === "linked");
  if (linked.length > 0) return linked.every(({ state }) => state === "closed");
  const closes = (repo && pull && tracker.pulls.get(keyOf({ repo, number: pull }))?.mentions.closes) || [];
  const issues = closes.map((key) => tracker.issues.get(key));
  return issues.length > 0 && issues.every((issue) => issue && closedAtOf(issue, until) !== null);
}

/** An error's issues as they stood at a time. */
export function findIssuesOfError(id: string, tracker: Tracker, { errors }: Config, until: number): ErrorIssues {
  const named = errors.find(({ name, issue }) => issue && errorOf(name).id === id)?.issue;
  const name = named ? parseIssueUrl(named) : null;
  const reasons = new Map((tracker.linksOfError.get(id) ?? []).map((link) => [keyOf(link), link.reason]));
  // The config holds at once, before its links are stored.
  if (name) reasons.set(keyOf(name), "config");
  const found = [...reasons]
    .flatMap(([key, reason]) => {
      const issue = tracker.issues.get(key);
      if (!issue || reason === "fix" || issue.openedAt > until) return [];
      return { issue, reason, isLinked: isLinking(reason), closedAt: closedAtOf(issue, until) };
    })
    .sort(
      (a, b) =>
        Number(b.isLinked) - Number(a.isLinked) ||
        Number(a.closedAt !== null) - Number(b.closedAt !== null) ||
        rankOf(a.reason) - rankOf(b.reason) ||
        b.issue.openedAt - a.issue.openedAt,
    );
  const linked = found.filter(({ isLinked }) => isLinked);
  const reports = found
    .slice(0, linked.length + MOST_SUGGESTIONS)
    .map(({ issue: { url, number, title, assignees = [] }, reason, isLinked, closedAt }): IssueReport => ({
      ...{ url, number, title, assignees, reason },
      state: closedAt === null ? "open" : "closed",
      match: isLinked ? "linked" : "suggested",
    }));
  if (named && !(name && tracker.issues.has(keyOf(name)))) {
    const number = name?.number ?? null;
    reports.unshift({
      url: named,
      number,
      title: "",
      assignees: [],
      state: "unknown",
      match: "linked",
      reason: "config",
    });
  }
  const closings = linked.flatMap(({ issue, closedAt }) => (closedAt !== null && wasResolved(issue) ? closedAt : []));
  const isClosed = closings.length > 0 && linked.every(({ closedAt }) => closedAt !== null);
  return { reports, linked: linked.map(({ issue }) => issue), closedAt: isClosed ? Math.max(...closings) : null };
}
