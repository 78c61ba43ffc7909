import { createAppAuth } from "@octokit/auth-app";
import { throttling } from "@octokit/plugin-throttling";
import { Octokit } from "@octokit/rest";
import { outboundFetch } from "@/lib/base/outbound";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { oneLine, shorten } from "@/lib/base/text";
import { SECOND } from "@/lib/base/time";
import { githubToken, hasAppKey, isSignedIn, nameOfCredentials, readAppCredentials } from "./credentials";
import type { Quota, Spending } from "./quota";

/** The next version drops a PR's merge commit. GitHub supports this one until March 2028. */
const API_VERSION = "2022-11-28";
const TIMEOUT = 20 * SECOND;
const MOST_WAITS = 3;
const LONGEST_WAIT_SECONDS = 180;

export type GitHub = Octokit;

/** Fetches and renews the App's tokens. The key is read at the first request, so a bad one fails as a bad token does. */
function signInAsApp(options: object) {
  let auth: ReturnType<typeof createAppAuth> | undefined;
  const hook: ReturnType<typeof createAppAuth>["hook"] = async (...request) => {
    auth ??= createAppAuth({ ...options, ...readAppCredentials() });
    return auth.hook(...request).catch((cause: unknown) => {
      // This 404 would otherwise be read as an answer about the PR or the commit.
      if (statusOf(cause) !== 404 || !(cause as Refusal).request.url.endsWith("/access_tokens")) throw cause;
      throw new Problem("unauthorized", "The App has no such installation. Check FLAKEPROOF_GITHUB_INSTALLATION_ID.", {
        cause,
      });
    });
  };
  return { hook };
}

/** Octokit takes a body that was cut short for an empty one, and an empty list of comments would mean posting twice. */
async function fetchWhole(url: string, init: RequestInit): Promise<Response> {
  const response = await outboundFetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT) });
  await (response.ok ? response.clone().json() : response.clone().text());
  return response;
}

interface Connection {
  /** It waits out a short rate limit. Any other gives up, and its work waits for the next sync. */
  patient: boolean;
  /** It sends no token. */
  anonymous?: boolean;
  /** It is told what each answer says of the rate limit. */
  quota?: Quota;
  /** It refuses a request that the quota does not allow for such work. */
  spending?: Spending;
}

export function connectGitHub({ patient, anonymous, quota, spending }: Connection): GitHub {
  const shouldWait = (seconds: number, _request: unknown, _client: unknown, waits: number) =>
    patient && waits < MOST_WAITS && seconds <= LONGEST_WAIT_SECONDS;
  const ignore = () => {};
  const github = new (Octokit.plugin(throttling))({
    ...(anonymous ? {} : hasAppKey() ? { authStrategy: signInAsApp } : { auth: githubToken() }),
    baseUrl: process.env.GITHUB_API_URL?.trim().replace(/\/+$/, "") || undefined,
    userAgent: "flakeproof",
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    request: { fetch: fetchWhole },
    throttle: { onRateLimit: shouldWait, onSecondaryRateLimit: shouldWait },
  });
  github.hook.before("request", ({ headers }) => void (headers["x-github-api-version"] = API_VERSION));
  if (quota && isSignedIn())
    github.hook.wrap("request", async (request, options) => {
      if (spending) quota.require(spending);
      // An App's requests about itself count against another limit.
      const note = (headers = {}) => options.url.startsWith("/app") || quota.note(headers);
      try {
        const response = await request(options);
        note(response.headers);
        return response;
      } catch (error) {
        note((error as Refusal).response?.headers);
        throw error;
      }
    });
  return github;
}

export function repoParts(repo: string): { owner: string; repo: string } {
  const [owner = "", name = ""] = repo.split("/");
  return { owner, repo: name };
}

/** The HTTP status of a failed request. Octokit gives 500 to one that got no answer. */
export const statusOf = (error: unknown): number | undefined =>
  error instanceof Error && error.name === "HttpError" ? (error as Error & { status: number }).status : undefined;

type Refusal = { request: { url: string }; response?: { headers: Record<string, string | undefined> } };

export const wasUnanswered = (error: unknown): boolean => statusOf(error) === 500 && !(error as Refusal).response;

/** How long GitHub asked us to wait, in milliseconds; 0 if it did not ask, or asked too much. */
export function retryAfterOf(error: unknown): number {
  const seconds = Number((error as Refusal).response?.headers["retry-after"]);
  return seconds <= LONGEST_WAIT_SECONDS ? seconds * SECOND : 0;
}

/** Every request would fail in the same way. */
export const isBadSignIn = (error: unknown): boolean => statusOf(error) === 401 || isProblem(error, "unauthorized");

export const isRateLimit = (error: unknown): boolean =>
  statusOf(error) === 429 || (statusOf(error) === 403 && /rate limit/i.test(messageOf(error)));

/** The organisation takes tokens only from certain addresses, although anyone may read its public repos without one. */
export const isAddressRefused = (error: unknown): boolean =>
  statusOf(error) === 403 && /IP allow list/i.test(messageOf(error));

/** The token may not comment in this repo, as against on this one thread. */
export const isRefusedInRepo = (error: unknown): boolean =>
  statusOf(error) === 403 && !isRateLimit(error) && !/\blocked\b/i.test(messageOf(error));

/** Says why a request failed and what to do about it. Any other error is passed on. */
export function githubProblem(cause: unknown): Problem {
  if (isProblem(cause, "source-refused", "source-unavailable", "unauthorized")) return cause;
  const status = statusOf(cause);
  if (status === undefined) throw cause;
  const said = shorten(oneLine(messageOf(cause)).replace(/ - https?:\S+$/, ""), 200);
  if (isRateLimit(cause)) {
    const advice = isSignedIn() ? "Try again later." : "Set GITHUB_TOKEN for a higher one.";
    return new Problem("source-unavailable", `GitHub's rate limit is used up. ${advice}`, { cause });
  }
  if (isAddressRefused(cause)) {
    const message = "The organisation's IP allow list refuses tokens from this address. Have the address added to it.";
    return new Problem("source-refused", message, { cause });
  }
  if (status >= 500)
    return new Problem("source-unavailable", `GitHub did not answer (${systemCodeOf(cause) ?? said}).`, { cause });
  const advice =
    status === 401
      ? `Check ${nameOfCredentials()}.`
      : `Check the repo and the number, and that ${nameOfCredentials()} may read it and write to its pull requests.`;
  return new Problem("source-refused", `GitHub answered ${status} (${said}). ${advice}`, { cause });
}
