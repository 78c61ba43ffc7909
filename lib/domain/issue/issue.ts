import { parsePull } from "../run/prow-path";

export const ISSUE_LABELS = ["kind/flake", "kind/failing-test"];

/** Names an issue or a PR, which GitHub numbers together. The repo is in lower case. */
export interface Numbered {
  repo: string;
  number: number;
}

export type IssueEvent = { at: number; open: boolean };

export interface Issue extends Numbered {
  title: string;
  url: string;
  /** Whether it carries one of `ISSUE_LABELS`. */
  labelled: boolean;
  openedAt: number;
  closedAt: number | null;
  closedAs: string | null;
  updatedAt: number;
  /** Their logins. */
  assignees?: string[];
  /** Each closing and reopening, oldest first, as far as its timeline has been read. */
  events: IssueEvent[];
}

/** What a PR's text says that it does. Issues are named by `keyOf`, and picked or reverted PRs are its own repo's. */
export type Mentions = { closes: string[]; errorIds: string[]; picks: number[]; reverts: number[] };

export interface LinkedPull extends Numbered {
  title: string;
  openedAt: number;
  closedAt: number | null;
  mergedAt: number | null;
  updatedAt: number;
  mentions: Mentions;
}

/** Why an issue belongs to an error, the strongest reason first. */
const LINKING_REASONS = ["config", "page", "triage"] as const;
const SUGGESTING_REASONS = ["similar-triage", "run", "text", "test"] as const;
export const ISSUE_REASONS = [...LINKING_REASONS, ...SUGGESTING_REASONS] as const;
export type IssueReason = (typeof ISSUE_REASONS)[number];

export interface ErrorLink extends Numbered {
  errorId: string;
  reason: IssueReason | "fix";
}

export const isLinking = (reason: string): boolean => LINKING_REASONS.some((linking) => linking === reason);

export const keyOf = ({ repo, number }: Numbered): string => `${repo.toLowerCase()}#${number}`;

/** Reads the link of an issue on GitHub or on an Enterprise Server. */
export function parseIssueUrl(url: string): (Numbered & { host: string }) | null {
  const [, host, repo, digits] = /^https?:\/\/([^/]+)\/(\w[\w.-]*\/[\w.-]+)\/issues\/(\d+)(?:[/?#]|$)/.exec(url) ?? [];
  const number = parsePull(digits);
  return host && repo && number ? { host, repo: repo.toLowerCase(), number } : null;
}

/** The closings and reopenings up to a time. The last closing is known even before the timeline has been read. */
export function eventsOf({ events, closedAt, updatedAt }: Issue, until: number): IssueEvent[] {
  const isOpen = closedAt === null;
  const isCurrent = (events.at(-1)?.open ?? true) === isOpen;
  const all = isCurrent ? events : [...events, { at: closedAt ?? updatedAt, open: isOpen }];
  return all.filter(({ at }) => at <= until);
}

/** When the issue had been closed at a time, or `null` if it was open then. */
export function closedAtOf(issue: Issue, until: number): number | null {
  if (issue.closedAt !== null && issue.closedAt <= until) return issue.closedAt;
  const last = eventsOf(issue, until).at(-1);
  return last && !last.open ? last.at : null;
}

/** An issue that was closed as stale or as a duplicate does not claim that its error is over. */
export const wasResolved = ({ closedAs }: Issue): boolean => closedAs !== "not_planned" && closedAs !== "duplicate";
