import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { formatDuration } from "@/lib/base/format";
import { outboundFetch } from "@/lib/base/outbound";
import { messageOf, Problem } from "@/lib/base/problem";
import { MINUTE, SECOND } from "@/lib/base/time";
import { connectGitHub, repoParts, statusOf } from "@/lib/github/client";
import { DEPLOY_BRANCH, DeployBranch } from "./deploy-branch";
import { readLiveFile } from "./live-site";
import { inWords, retrying, type Patience } from "./requests";

/** The file by which one run's site is told from another's. */
export const STAMP_FILE = "stamp.txt";

/** Pages allows a deployment ten minutes, and its caches may hold a file as long. */
const LONGEST_WAIT = 11 * MINUTE;
const LONGEST_PAUSE = 30 * SECOND;
const FAILURES = ["deployment_cancelled", "deployment_failed", "deployment_content_failed", "deployment_lost"];

export interface Deployment {
  repo: string;
  /** The ID of the workflow's artifact that holds the site. */
  artifact: number;
  /** What the artifact's stamp file holds. */
  stamp: string;
}

type Waiting = Patience & { longestWait?: number };

/** Deploys a workflow's artifact to GitHub Pages, and returns once the live site is seen to be that one. */
export async function deploySite({ repo, artifact, stamp }: Deployment, patience: Waiting = {}) {
  const { repos } = connectGitHub({ patient: true }).rest;
  const where = repoParts(repo);
  const ofPages = <T>(work: () => Promise<T>) => retrying(work, patience, "pages: write");
  const failed = inWords(`Could not deploy to the Pages of ${repo}.`, "The last site stays up.");

  const { data: site } = await ofPages(() => repos.getPages(where)).catch(failed);
  const oidc_token = await identityToken(patience).catch(failed);
  const version = await new DeployBranch(repo, patience)
    .renew()
    .catch(
      inWords(`Could not replace the branch ${DEPLOY_BRANCH}.`, "No rule may protect it. The last site stays up."),
    );
  await ofPages(() =>
    repos.createPagesDeployment({ ...where, artifact_id: artifact, pages_build_version: version, oidc_token }),
  ).catch(failed);
  await waitOut(patience, async () => {
    const status = await ofPages(() =>
      repos.getPagesDeployment({ ...where, pages_deployment_id: version }).then(
        ({ data }) => data.status ?? "unknown",
        // A deployment that is new may not be listed yet.
        (error: unknown) => (statusOf(error) === 404 ? "not found" : Promise.reject(error)),
      ),
    );
    if (FAILURES.includes(status)) throw new Problem("source-refused", `Pages says "${status}".`);
    return status === "succeed" ? null : `Pages still says "${status}".`;
  }).catch(inWords(`The deployment to the Pages of ${repo} did not succeed.`, "The next run tries again."));

  const url = site.html_url!;
  if (!site.public) return { url, warnings: ["The site is behind a sign-in, so it was not read back."] };
  await waitOut(patience, () =>
    readLiveFile(url, STAMP_FILE, patience).then(
      (live) => (live?.trim() === stamp ? null : `${url} still does not show this run's site.`),
      messageOf,
    ),
  ).catch(inWords("Pages reported success.", "Look at the repository's Settings > Pages."));
  return { url, warnings: [] };
}

/** Asks until `findObstacle` gives none. If the time runs out, the last one is the error. */
async function waitOut(patience: Waiting, findObstacle: () => Promise<string | null>): Promise<void> {
  const { longestWait = LONGEST_WAIT, firstRetryDelay = SECOND } = patience;
  const deadline = Date.now() + longestWait;
  for (let pause = firstRetryDelay, obstacle; (obstacle = await findObstacle()); pause *= 2) {
    if (Date.now() >= deadline)
      throw new Problem("source-unavailable", `${obstacle} That was after ${formatDuration(longestWait / SECOND)}.`);
    await sleep(Math.min(pause, LONGEST_PAUSE, deadline - Date.now()));
  }
}

/** The runner's proof of which workflow is deploying. */
async function identityToken(patience: Patience): Promise<string> {
  const { ACTIONS_ID_TOKEN_REQUEST_URL: url, ACTIONS_ID_TOKEN_REQUEST_TOKEN: token } = process.env;
  if (!url || !token)
    throw new Problem("bad-config", 'Only a GitHub Actions job with the permission "id-token: write" can do so.');
  return retrying(async () => {
    const response = await outboundFetch(url, {
      headers: { authorization: `Bearer ${token}` },
      signal: AbortSignal.timeout(patience.transferTimeout ?? MINUTE),
    });
    const answer = z.object({ value: z.string() }).safeParse(await response.json().catch(() => null));
    if (answer.success) return answer.data.value;
    throw new Problem("source-unavailable", `The runner gave no identity token (HTTP ${response.status}).`);
  }, patience);
}
