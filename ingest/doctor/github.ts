import { z } from "zod";
import { formatCount, formatTime } from "@/lib/base/format";
import { proxyAdvice } from "@/lib/base/outbound";
import { messageOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import type { Config } from "@/lib/config";
import { couldBeOnGitHub, nameOfPull, type PullName } from "@/lib/domain/run/pull";
import {
  connectGitHub,
  githubProblem,
  isAddressRefused,
  isRateLimit,
  repoParts,
  statusOf,
  wasUnanswered,
  type GitHub,
} from "@/lib/github/client";
import { isSignedIn, nameOfCredentials } from "@/lib/github/credentials";
import { ask, lookUpAncestry, lookUpPull } from "@/lib/github/lookups";
import { failed, notTried, ok, warning, type Examination, type Outcome } from "./examination";

/** Each costs a few of the 60 requests that a caller without a token has in an hour. */
const MOST_REPOS = 5;
const LOW_SHARE = 0.1;
const limitSchema = z.object({
  resources: z.object({ core: z.object({ limit: z.number(), remaining: z.number(), reset: z.number() }) }),
});

/** Only reads, so the right to comment is known only where a token lists its scopes. `config` is absent if broken.
 * `tested` are the repos of some runs, whose issues a sync reads unless the config names others. */
export async function examineGitHub(
  exam: Examination,
  config: Config | undefined,
  tested: Promise<(string | void)[]>,
): Promise<void> {
  const { changes = [], issues = [], comments = [], sources = [] } = config ?? {};
  if (sources.length > 0 && sources.every(({ synthetic }) => synthetic))
    return exam.skip(["limit"], "Every source is synthetic, so its repos are not on GitHub.");
  const signIn = await exam.check("limit", () => checkLimit(exam));
  const named = [...comments, ...issues, ...changes.flatMap(({ repo }) => repo ?? [])].map((repo) =>
    repo.toLowerCase(),
  );
  const found = config?.issues ? [] : (await tested).flatMap((repo) => (repo ? repo.toLowerCase() : []));
  const repos = [...new Set([...named, ...found])].filter((repo) => couldBeOnGitHub({ repo }));
  if (!signIn) exam.skip(["permissions"], "It needs the check above to pass.");
  else if (repos.length === 0) exam.skip(["permissions"], "No repo is named by the config, or by a run that was read.");
  else {
    const { github } = signIn;
    const checks = repos.slice(0, MOST_REPOS).map((repo) => {
      const pull = changes.find((change) => change.pull && change.repo?.toLowerCase() === repo)?.pull;
      return Promise.all([
        exam.check("issues", async () => {
          const outcome = await checkIssues(github, repo);
          // A repo that only a run names may be on another host.
          return outcome.status === "failed" && !named.includes(repo) ? warning(outcome.detail) : outcome;
        }),
        pull ? checkPull(exam, github, { repo, pull }) : exam.skip(["PRs"], `No change names a PR of ${repo}.`),
      ]);
    });
    await Promise.all(checks);
    if (repos.length > MOST_REPOS)
      exam.skip(["permissions"], `Too many to ask about: ${repos.slice(MOST_REPOS).join(", ")}.`);
  }
  if (comments.length > 0) exam.note("commenting", judgeCommenting(signIn?.scopes));
}

async function checkLimit(exam: Examination): Promise<Outcome & { value?: { github: GitHub; scopes?: string } }> {
  const base = process.env.GITHUB_API_URL?.trim() || "https://api.github.com";
  const host = URL.parse(base)?.host;
  if (!host) return failed("GITHUB_API_URL is not an address. Write it as https://github.example.org/api/v3.");
  exam.ifSilent = `Check that this machine can reach ${host}. ${proxyAdvice(base)}`;
  const github = connectGitHub({ patient: false });
  const notGitHub = failed(
    `${host} does not answer as GitHub's API does. For Enterprise Server, GITHUB_API_URL ends in /api/v3.`,
  );
  try {
    const { data, headers } = await github.rest.rateLimit.get();
    const core = limitSchema.safeParse(data).data?.resources.core;
    if (!core) return notGitHub;
    const who = isSignedIn() ? `accepts ${nameOfCredentials()}` : "answers without a token";
    const left = `${host} ${who}: ${formatCount(core.remaining)} of ${formatCount(core.limit)} requests are left`;
    const advice = `${isSignedIn() ? "" : "Set GITHUB_TOKEN for more. "}They are renewed on ${formatTime(core.reset * SECOND)}.`;
    if (core.remaining === 0) return failed(`${left}. ${advice}`);
    const value = { github, scopes: headers["x-oauth-scopes"] };
    return { ...(core.remaining < LOW_SHARE * core.limit ? warning(`${left}. ${advice}`) : ok(`${left}.`)), value };
  } catch (error) {
    if (statusOf(error) === 404)
      return /rate limiting is not enabled/i.test(messageOf(error))
        ? { ...ok(`${host} has no rate limit.`), value: { github } }
        : notGitHub;
    if (wasUnanswered(error) && /JSON/.test(messageOf(error))) return notGitHub;
    const isUnreached = wasUnanswered(error) || statusOf(error) === 407;
    return failed(`${githubProblem(error).message}${isUnreached ? ` ${exam.ifSilent}` : ""}`);
  }
}

const mustRead = (permission: string) =>
  isSignedIn()
    ? `Give ${nameOfCredentials()} the permission "${permission}: read" there.`
    : "If it is private, set GITHUB_TOKEN.";

/** GitHub's refusal, with the permission that is missing. */
const refusal = (what: string, permission: string) => (error: unknown) =>
  statusOf(error) === 403 && !isRateLimit(error) && !isAddressRefused(error)
    ? failed(`GitHub refuses ${what} (${messageOf(error).replace(/ - https?:\S+$/, "")}). ${mustRead(permission)}`)
    : failed(`Could not read ${what}. ${githubProblem(error).message}`);

function checkIssues(github: GitHub, repo: string): Promise<Outcome> {
  return ask(github.rest.issues.listForRepo({ ...repoParts(repo), per_page: 1 }), z.array(z.unknown())).then(
    (found) =>
      found
        ? ok(`Those of ${repo} can be read.`)
        : failed(`GitHub shows no issues for ${repo}. Check its name. ${mustRead("Issues")}`),
    refusal(`the issues of ${repo}`, "Issues"),
  );
}

async function checkPull(exam: Examination, github: GitHub, name: PullName): Promise<void> {
  const [pull, { repo }] = [nameOfPull(name), name];
  const commit = await exam.check<string>("PRs", () =>
    lookUpPull(github, name).then(
      (facts) => {
        if (!facts)
          return failed(`GitHub shows no ${pull}. Check the repo and the number. ${mustRead("Pull requests")}`);
        if (facts.mergedAt !== null && !facts.mergeCommit)
          return failed(
            `${pull} is merged, but GitHub names no commit for it. Upgrade flakeproof, or give the change a commit.`,
          );
        return { ...ok(`${pull} can be read.`), value: facts.mergeCommit ?? facts.head ?? undefined };
      },
      refusal(pull, "Pull requests"),
    ),
  );
  if (!commit) return exam.skip(["commits"], `It needs a commit of ${pull}.`);
  await exam.check("commits", () =>
    lookUpAncestry(github, repo, commit, commit).then(
      (isKnown) =>
        isKnown
          ? ok(`Those of ${repo} can be compared.`)
          : failed(`GitHub does not compare the commits of ${repo}. ${mustRead("Contents")}`),
      refusal(`the commits of ${repo}`, "Contents"),
    ),
  );
}

function judgeCommenting(scopes: string | undefined): Outcome {
  if (!isSignedIn()) return failed("The config has comments, which need GITHUB_TOKEN or an App's key.");
  if (scopes !== undefined && !scopes.split(/,\s*/).some((scope) => scope === "repo" || scope === "public_repo"))
    return failed("GITHUB_TOKEN may not comment. Give it the scope public_repo, or repo for a private repo.");
  return notTried('Only writing a comment would show it. It needs "Pull requests: write".');
}
