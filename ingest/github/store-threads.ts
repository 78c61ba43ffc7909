import { isDeepStrictEqual } from "node:util";
import { distinct } from "@/lib/base/collections";
import type { Config } from "@/lib/config";
import { findTracker, saveIssueFacts } from "@/lib/db/github/issues";
import { findMovedIssues, withMovedIssues } from "@/lib/db/github/moved-issues";
import { keyOf, parseIssueUrl } from "@/lib/domain/issue/issue";
import { readMentions } from "@/lib/domain/issue/mentions";
import type { Thread } from "@/lib/github/issues";

/** The issues that the config's errors name. */
export const namedIssuesOf = ({ errors }: Config) => errors.flatMap(({ issue }) => parseIssueUrl(issue ?? "") ?? []);

/** Keeps the issues and PRs that may concern an error, and drops those that no longer do. */
export async function storeThreads(threads: readonly Thread[], config: Config): Promise<void> {
  const stored = await findTracker();
  const named = new Set(namedIssuesOf(await withMovedIssues(config)).map(keyOf));
  const moves = await findMovedIssues();
  const issues = [];
  const pulls = [];
  const dropped = [];
  for (const thread of threads) {
    const { pull, ...issue } = thread;
    const key = keyOf(thread);
    const known = stored.issues.get(key) ?? stored.pulls.get(key);
    if (known && known.updatedAt > thread.updatedAt) continue;
    const mentions = pull && readMentions(thread);
    if (pull && mentions) {
      const { repo, number, title, openedAt, closedAt, updatedAt } = thread;
      const closes = distinct(mentions.closes.map((name) => (moves.has(name) ? keyOf(moves.get(name)!) : name)));
      const facts = { repo, number, title, openedAt, closedAt, updatedAt, ...pull, mentions: { ...mentions, closes } };
      if (!isDeepStrictEqual(facts, known)) pulls.push(facts);
    } else if (!pull && (thread.labelled || named.has(key))) {
      if (known?.updatedAt !== thread.updatedAt || known.closedAt !== thread.closedAt) issues.push(issue);
    } else if (known) {
      dropped.push(thread);
    }
  }
  await saveIssueFacts({ issues, pulls, dropped });
}
