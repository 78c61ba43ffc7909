import { hash } from "node:crypto";
import { servePages } from "./pages-stand-in";
import { startReleases } from "./releases-stand-in";

const BRANCH = "heads/flakeproof-deployed";
const NOT_FOUND = [404, { message: "Not Found" }];

/**
 * A repository with releases, commits and Pages. As GitHub is reported to, Pages refuses a version that is no commit,
 * and reports success for one that it has seen while the old files stay up. An artifact's ID is its place in
 * `artifacts`, from 1. `statuses` are given before `succeed`, and `isFrozen` makes Pages ignore every deployment.
 */
export async function startRepository(repo) {
  const [commits, deployed] = [new Map(), new Set()];
  const idOf = (body) => hash("sha1", body);
  const pages = await servePages(() => github.live, `/${repo.split("/")[1]}`);

  function moveBranch({ body }, status) {
    const { sha, force } = JSON.parse(body);
    const isAllowed = status === 201 ? !github.branch : github.branch && force;
    if (!commits.has(sha) || !isAllowed) return [422, { message: "Reference update failed" }];
    github.branch = sha;
    return [status, { object: { sha } }];
  }
  function deploy({ body }) {
    const { artifact_id, pages_build_version: version, oidc_token } = JSON.parse(body);
    if (oidc_token !== "identity" || !github.artifacts[artifact_id - 1]) return [400, { message: "Bad Request" }];
    if (!commits.has(version)) return NOT_FOUND;
    if (!deployed.has(version) && !github.isFrozen) github.live = github.artifacts[artifact_id - 1];
    deployed.add(version);
    return [200, { id: version, page_url: pages.url }];
  }
  function statusOf({ url }) {
    return deployed.has(url.pathname.split("/").at(-1))
      ? [200, { status: github.statuses.shift() ?? "succeed" }]
      : NOT_FOUND;
  }

  const github = await startReleases(repo, {
    "GET /identity": ["identity", () => [200, { value: "identity" }]],
    "GET pages": ["pages", () => [200, { html_url: `${pages.url}/`, public: github.isPublic }]],
    "POST git/trees": ["tree", ({ body }) => [201, { sha: idOf(body) }]],
    "POST git/commits": [
      "commit",
      ({ body }) => (commits.set(idOf(body), JSON.parse(body)), [201, { sha: idOf(body) }]),
    ],
    [`GET git/ref/${BRANCH}`]: [
      "branch",
      () => (github.branch ? [200, { object: { sha: github.branch } }] : NOT_FOUND),
    ],
    "POST git/refs": ["new branch", (request) => moveBranch(request, 201)],
    [`PATCH git/refs/${BRANCH}`]: ["move branch", (request) => moveBranch(request, 200)],
    "POST pages/deployments": ["deploy", deploy],
    "GET pages/deployments/N": ["status", statusOf],
  });
  const closeReleases = github.close;
  return Object.assign(github, {
    ...{ repo, commits, artifacts: [], statuses: [], isPublic: true, siteUrl: pages.url },
    env: {
      GITHUB_API_URL: github.url,
      ACTIONS_ID_TOKEN_REQUEST_URL: `${github.url}/identity`,
      ACTIONS_ID_TOKEN_REQUEST_TOKEN: "write",
    },
    close: () => (closeReleases(), pages.close()),
  });
}
