import { HOUR, SECOND } from "@/lib/base/time";
import { changeRequestLog, findReposElsewhere } from "@/lib/db/github/readings";
import {
  connectGitHub,
  githubProblem,
  isAddressRefused,
  isBadSignIn,
  repoParts,
  isRateLimit,
  wasUnanswered,
  type GitHub,
} from "@/lib/github/client";
import { isSignedIn } from "@/lib/github/credentials";
import type { Quota } from "@/lib/github/quota";

/** A `poll` asks what is new, and `spare` work only refines what is known. */
export type Urgency = "poll" | "needed" | "spare";

/** So that a round ends soon, and comments get their turn. A token's hour is budgeted by its `Quota`. */
const PER_ROUND = { anonymous: 40, withToken: 400 };
/** GitHub allows 60 with no token. Spare work leaves some of them for later rounds, and polls take at most half. */
const PER_HOUR = { all: 60, beforeSpareStops: 45, polls: 30 };
/** In a row, for one repo. The rest of its lookups then wait for the next round. */
const MOST_FAILURES = 3;

const ALLOW_LIST =
  "The organisation's IP allow list refuses tokens from this address, which leaves its public repos and 60 requests an hour.";

/** The requests to GitHub that follow one sync. */
export class Round {
  readonly warnings: string[] = [];
  /** By repo in lower case: why something that reports need was not learnt. */
  readonly shortfalls = new Map<string, string>();
  /** The repos, in lower case, of which something was read with no token. That shows them to be public. */
  readonly shownOpenly = new Set<string>();
  private readonly left = { ...PER_ROUND };
  private readonly failuresIn = new Map<string, number>();
  private readonly usedUp = new Set<Urgency>();
  /** The owners whose IP allow list has refused the token. */
  private readonly refusingToken = new Set<string>();
  private readonly anonymous = connectGitHub({ patient: false, anonymous: true });
  private readonly withToken: GitHub;
  private elsewhere?: Promise<Set<string>>;

  constructor(private readonly quota: Quota) {
    this.withToken = connectGitHub({ patient: false, quota });
  }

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
    // GitHub may have a stranger's repo of that name, and must not learn a private project's commits.
    if ((await (this.elsewhere ??= findReposElsewhere())).has(key)) {
      this.warn(key, `${repo} is not on GitHub, so ${what} cannot be looked up. Give its changes a mergedAt.`);
      this.failuresIn.set(key, MOST_FAILURES);
      return undefined;
    }
    const isRefused = this.refusingToken.has(repoParts(key).owner);
    const hasToken = isSignedIn() && !isRefused;
    if (!(hasToken ? this.takeWithToken(urgency) : await this.takeWithout(urgency))) {
      const advice = isRefused ? ` ${ALLOW_LIST}` : hasToken ? "" : " GITHUB_TOKEN raises it.";
      if (urgency !== "spare") this.shortfalls.set(key, `The rest has to wait for GitHub's rate limit.${advice}`);
      return undefined;
    }
    try {
      const answer = await lookUp(hasToken ? this.withToken : this.anonymous);
      this.failuresIn.delete(key);
      if (!hasToken && answer !== null) this.shownOpenly.add(key);
      if (isRefused && answer === null && !this.shownOpenly.has(key)) {
        // A private repo's 404 says nothing about what was asked for.
        this.failuresIn.set(key, failures + 1);
        this.warn(key, `Could not look up ${what}. ${ALLOW_LIST}`);
        return undefined;
      }
      return answer;
    } catch (error) {
      if (hasToken && isAddressRefused(error)) {
        this.refusingToken.add(repoParts(key).owner);
        return this.ask(repo, what, lookUp, urgency);
      }
      if (isRateLimit(error) && !hasToken) await changeRequestLog((log) => (log.blockedUntil = resetOf(error)));
      // The token still serves for other owners.
      const endsAll = !isRefused && (isRateLimit(error) || isBadSignIn(error));
      if (endsAll || wasUnanswered(error)) throw error;
      this.failuresIn.set(key, failures + 1);
      this.warn(key, `Could not look up ${what}. ${isRefused ? ALLOW_LIST : githubProblem(error).message}`);
      return undefined;
    }
  }

  warn(repo: string, warning: string): void {
    this.warnings.push(warning);
    this.shortfalls.set(repo, warning);
  }

  private takeWithToken(urgency: Urgency): boolean {
    return this.quota.allows(urgency === "spare" ? "spare" : "needed") && this.left.withToken-- > 0;
  }

  private async takeWithout(urgency: Urgency): Promise<boolean> {
    if (this.left.anonymous <= 0 || this.usedUp.has(urgency)) return false;
    const isAllowed = await takeAnonymously(urgency);
    if (isAllowed) this.left.anonymous--;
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
