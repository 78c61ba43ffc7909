import { Problem } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";

/** What a workflow's own token may ask in an hour. Every other kind may ask more. */
const WORKFLOW_LIMIT = 1000;
/** How many of a token's requests each kind of work leaves unspent. The last are for deploying the site, and for saving
 * and restoring the database, which use the same token. */
const KEPT_BY = { spare: 500, needed: 250, comments: 150 };

export type Spending = keyof typeof KEPT_BY;

/** What is left of a token's hour, as GitHub's last answer told it. That counts every process that uses the token. */
export class Quota {
  private last?: { limit: number; remaining: number; resetAt: number };

  note(headers: Record<string, string | number | undefined>): void {
    const [limit, remaining, reset] = ["limit", "remaining", "reset"].map((name) =>
      Number(headers[`x-ratelimit-${name}`]),
    ) as [number, number, number];
    if (limit > 0 && remaining >= 0 && reset > 0 && (headers["x-ratelimit-resource"] ?? "core") === "core")
      this.last = { limit, remaining, resetAt: reset * SECOND };
  }

  allows(spending: Spending): boolean {
    if (!this.last || Date.now() >= this.last.resetAt) return true;
    // An Enterprise Server can set a lower limit still.
    return this.last.remaining > KEPT_BY[spending] * Math.min(1, this.last.limit / WORKFLOW_LIMIT);
  }

  require(spending: Spending): void {
    if (this.allows(spending)) return;
    const left = `${this.last!.remaining} of this hour's requests are left, and are kept for saving and publishing`;
    throw new Problem("source-unavailable", `It has to wait for GitHub's rate limit: ${left}.`);
  }

  /** The one repo in which the token can write, if it is a workflow's own. */
  get onlyRepo(): string | undefined {
    return this.last?.limit === WORKFLOW_LIMIT ? process.env.GITHUB_REPOSITORY || undefined : undefined;
  }
}
