import { HOUR, SECOND } from "@/lib/base/time";
import { changeRequestLog } from "@/lib/db/github/readings";
import { githubProblem, isBadSignIn, isRateLimit, wasUnanswered, type GitHub } from "@/lib/github/client";
import { isSignedIn } from "@/lib/github/credentials";

/** A `poll` asks what is new, and `spare` work only refines what is known. */
export type Urgency = "poll" | "needed" | "spare";

/** GitHub allows 5,000 requests an hour with a token. */
const PER_ROUND = { anonymous: 40, withToken: 400 };
/** It allows 60 without one. Spare work leaves some of them for later rounds, and polls take at most half. */
const PER_HOUR = { all: 60, beforeSpareStops: 45, polls: 30 };
/** In a row, for one repo. The rest of its lookups then wait for the next round. */
const MOST_FAILURES = 3;

/** The requests to GitHub that follow one sync. */
export class Round {
  readonly warnings: string[] = [];
  /** By repo in lower case: why something that reports need was not learnt. */
  readonly shortfalls = new Map<string, string>();
  private left = isSignedIn() ? PER_ROUND.withToken : PER_ROUND.anonymous;
  private readonly failuresIn = new Map<string, number>();
  private readonly usedUp = new Set<Urgency>();

  constructor(private readonly github: GitHub) {}

  /** Makes one request, or gives `undefined` if it failed or has to wait. It throws once going on is futile. */
  async ask<T>(
    repo: string,
    what: string,
    lookUp: (github: GitHub) => Promise<T>,
    urgency: Urgency = "needed",
  ): Promise<T | undefined> {
    const key = repo.toLowerCase();
    const failures = this.failuresIn.get(key) ?? 0;
    if (failures >= MOST_FAILURES) return undefined;
    if (!(await this.take(urgency))) {
      const advice = isSignedIn() ? "" : " GITHUB_TOKEN raises it.";
      if (urgency !== "spare") this.shortfalls.set(key, `The rest has to wait for GitHub's rate limit.${advice}`);
      return undefined;
    }
    try {
      const answer = await lookUp(this.github);
      this.failuresIn.delete(key);
      return answer;
    } catch (error) {
      if (isRateLimit(error) && !isSignedIn()) await changeRequestLog((log) => (log.blockedUntil = resetOf(error)));
      if (isRateLimit(error) || isBadSignIn(error) || wasUnanswered(error)) throw error;
      this.failuresIn.set(key, failures + 1);
      this.warn(key, `Could not look up ${what}. ${githubProblem(error).message}`);
      return undefined;
    }
  }

  warn(repo: string, warning: string): void {
    this.warnings.push(warning);
    this.shortfalls.set(repo, warning);
  }

  private async take(urgency: Urgency): Promise<boolean> {
    if (this.left <= 0 || this.usedUp.has(urgency)) return false;
    const isAllowed = isSignedIn() || (await takeAnonymously(urgency));
    if (isAllowed) this.left--;
    else this.usedUp.add(urgency);
    return isAllowed;
  }
}

/** The last hour's requests are stored, so that a restart or a second process gets no more of them. */
function takeAnonymously(urgency: Urgency): Promise<boolean> {
  const now = Date.now();
  return changeRequestLog((log) => {
    log.requests = log.requests.filter(({ at }) => at > now - HOUR);
    const isAllowed =
      now >= log.blockedUntil &&
      log.requests.length < (urgency === "spare" ? PER_HOUR.beforeSpareStops : PER_HOUR.all) &&
      (urgency !== "poll" || log.requests.filter(({ isPoll }) => isPoll).length < PER_HOUR.polls);
    if (isAllowed) log.requests.push({ at: now, isPoll: urgency === "poll" });
    return isAllowed;
  });
}

/** When GitHub will answer again. Others at the same address may have used the limit up. */
function resetOf(error: unknown): number {
  const headers = (error as { response?: { headers: Record<string, string | undefined> } }).response?.headers ?? {};
  const reset = headers["x-ratelimit-remaining"] === "0" ? Number(headers["x-ratelimit-reset"]) * SECOND : 0;
  const asked = Date.now() + Number(headers["retry-after"]) * SECOND || reset || 0;
  return Math.min(asked, Date.now() + HOUR);
}
