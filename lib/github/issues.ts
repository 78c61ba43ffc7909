import { z } from "zod";
import { MAX_INT } from "@/lib/base/limits";
import { maskSecrets } from "@/lib/base/mask";
import { oneLine, plainText, shorten, webUrl } from "@/lib/base/text";
import { ISSUE_LABELS, type Issue, type IssueEvent, type Numbered } from "@/lib/domain/issue/issue";
import { repoParts, type GitHub } from "./client";
import { ask } from "./lookups";

/** GitHub's own limit for a body. */
const LONGEST_BODY = 65_536;
const PER_PAGE = 100;

const time = z.iso.datetime({ offset: true }).transform(Date.parse);

const threadSchema = z.object({
  number: z.int().min(1).max(MAX_INT),
  title: z.string(),
  body: z.string().nullish(),
  html_url: z.string(),
  repository_url: z.string().optional(),
  state: z.string(),
  state_reason: z.string().nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string().optional() })])).default([]),
  assignees: z.array(z.object({ login: z.string() })).nullish(),
  created_at: time,
  updated_at: time,
  closed_at: time.nullish(),
  pull_request: z.object({ merged_at: time.nullish() }).nullish(),
});

/** A timeline has dozens of kinds of event. One that is not as expected counts as a kind that is not needed. */
const eventSchema = z
  .object({
    event: z.string().optional(),
    created_at: time.optional(),
    source: z.object({ issue: threadSchema.optional() }).optional(),
  })
  .catch({});

/** An issue or a PR, which GitHub lists together. */
export type Thread = Omit<Issue, "events"> & { body: string; pull: { mergedAt: number | null } | null };

const repoOf = (found: z.output<typeof threadSchema>) =>
  /\/repos\/([^/]+\/[^/]+)$/.exec(found.repository_url ?? "")?.[1]?.toLowerCase();

function toThread(found: z.output<typeof threadSchema>, repo: string): Thread {
  const labels = found.labels.map((label) => (typeof label === "string" ? label : label.name));
  const isOpen = found.state === "open";
  return {
    repo,
    number: found.number,
    title: shorten(maskSecrets(oneLine(found.title)), 1000),
    body: maskSecrets(plainText((found.body ?? "").slice(0, LONGEST_BODY))),
    url: webUrl(found.html_url) ?? `https://github.com/${repo}/issues/${found.number}`,
    labelled: ISSUE_LABELS.some((label) => labels.includes(label)),
    openedAt: found.created_at,
    closedAt: isOpen ? null : (found.closed_at ?? found.updated_at),
    closedAs: isOpen ? null : (found.state_reason ?? null),
    updatedAt: found.updated_at,
    assignees: found.assignees?.map(({ login }) => oneLine(login)) ?? [],
    pull: found.pull_request ? { mergedAt: found.pull_request.merged_at ?? null } : null,
  };
}

async function askForPage<Item extends z.ZodType>(
  request: Promise<{ data: unknown; headers: { link?: string } }>,
  item: Item,
) {
  const items = await ask(request, z.array(item));
  return items && { items, hasMore: (await request).headers.link?.includes('rel="next"') ?? false };
}

export interface ThreadQuery {
  state: "open" | "closed" | "all";
  labels?: string;
  direction: "asc" | "desc";
  since?: number;
  page?: number;
}

/** One page of a repo's issues and PRs, by their last update. `null` if GitHub shows no such repo. */
export async function listThreads(github: GitHub, repo: string, { since, ...query }: ThreadQuery) {
  const request = github.rest.issues.listForRepo({
    ...repoParts(repo),
    ...query,
    ...(since && { since: new Date(since).toISOString().replace(/\.\d+/, "") }),
    sort: "updated",
    per_page: PER_PAGE,
  });
  const page = await askForPage(request, threadSchema);
  return page && { threads: page.items.map((found) => toThread(found, repo)), hasMore: page.hasMore };
}

/** A transferred issue comes under its new repo and number. */
export async function lookUpThread(github: GitHub, { repo, number }: Numbered): Promise<Thread | null> {
  const found = await ask(github.rest.issues.get({ ...repoParts(repo), issue_number: number }), threadSchema);
  return found && toThread(found, repoOf(found) ?? repo);
}

/** One page of what happened to an issue or a PR: its closings and reopenings, and the threads that mention it. */
export async function lookUpTimeline(github: GitHub, { repo, number }: Numbered, page: number) {
  const request = github.rest.issues.listEventsForTimeline({
    ...repoParts(repo),
    issue_number: number,
    per_page: PER_PAGE,
    page,
  });
  const found = await askForPage(request, eventSchema);
  if (!found) return null;
  // A renamed repo redirects too, but its issues keep their numbers.
  const [, isRedirected, answered] = /(\/repositories\/\d+)?\/issues\/(\d+)\/timeline/.exec((await request).url) ?? [];
  const hasMoved =
    Number(answered ?? number) !== number ||
    (isRedirected !== undefined && found.items.some(({ event }) => event === "transferred"));
  const events = found.items.flatMap(({ event, created_at: at }): IssueEvent[] =>
    at !== undefined && (event === "closed" || event === "reopened") ? [{ at, open: event === "reopened" }] : [],
  );
  const mentioning = found.items.flatMap(({ event, source }) => {
    const issue = event === "cross-referenced" ? source?.issue : undefined;
    const own = issue && repoOf(issue);
    return own ? toThread(issue, own) : [];
  });
  return { events, mentioning, hasMoved, hasMore: found.hasMore };
}
