import { githubToken, hasAppKey, isSignedIn, nameOfCredentials, readAppCredentials } from "@/lib/github/credentials";
import { Quota } from "@/lib/github/quota";
import { Api, OutOfRequests } from "../pipelines/api";
import { once } from "../pipelines/once";
import type { HttpOptions } from "../remote/http";

export const apiUrl = (): string => process.env.GITHUB_API_URL?.trim().replace(/\/+$/, "") || "https://api.github.com";

/** Gives the App's token, which its library renews. Octokit is loaded only for this. */
async function signInAsApp(): Promise<() => Promise<string>> {
  const [{ createAppAuth }, { connectGitHub, githubProblem }] = await Promise.all([
    import("@octokit/auth-app"),
    import("@/lib/github/client"),
  ]);
  const { request } = connectGitHub({ patient: false, anonymous: true });
  const auth = createAppAuth({ ...readAppCredentials(), request });
  return async () =>
    (await auth({ type: "installation" }).catch((error) => Promise.reject(githubProblem(error)))).token;
}

/** It leaves a part of the hour's requests for issues, comments and publishing, and a larger part unless `isPressing`. */
export function connectActions(http: HttpOptions, isPressing: () => boolean): Api {
  const quota = new Quota();
  const asApp = once(signInAsApp);
  const limited = isSignedIn() ? "" : "Set GITHUB_TOKEN for a higher one.";
  const refused = isSignedIn()
    ? `Check the repo's name, and that ${nameOfCredentials()} may read its Actions.`
    : "Check the repo's name. If it is private, set GITHUB_TOKEN.";
  return new Api(
    {
      name: "GitHub",
      base: apiUrl(),
      headers: { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" },
      token: async () => (hasAppKey() ? (await asApp())() : githubToken()),
      advice: { refused, limited },
      beforeRequest() {
        if (quota.allows(isPressing() || !isSignedIn() ? "needed" : "spare")) return;
        throw new OutOfRequests(`The sync has used its share of GitHub's rate limit for this hour. ${limited}`.trim());
      },
      onAnswer(header) {
        const names = ["limit", "remaining", "reset", "resource"].map((name) => `x-ratelimit-${name}`);
        quota.note(Object.fromEntries(names.map((name) => [name, header(name)])));
      },
    },
    http,
  );
}
