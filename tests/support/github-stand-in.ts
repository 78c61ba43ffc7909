import { hash, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { githubShapes, repoOf } from "./github-shapes";

export const sha = (name) => hash("sha1", String(name));

const ALLOW_LIST =
  "Although you appear to have the correct authorization credentials, the `acme` organization has an IP allow list " +
  "enabled, and your IP address is not permitted to access this resource.";

/** Who each token is. An App's and a workflow's are told nothing by `/user`. */
const LOGINS = { personal: "ci-robot", app: "flakeproof-app[bot]", workflow: "github-actions[bot]" };

/**
 * GitHub's REST API for one repo, under `/api/v3` as on an Enterprise Server. `pulls` and `issues` map a number to
 * its fields, and `parents` a commit to its first parent. `commits` may add its `message`, `at`, `files`, `pull`, and the
 * commit that it `merges`.
 * An issue with `repo` is another repo's, and `transfers` maps the number that it had here to the one that it has there.
 * The token `workflow` is that of a workflow in another repo.
 * `faults` holds `{ when, status, headers, message, lands, cut, hangs }`, each used once.
 */
export async function startGitHub(repo) {
  const state = {
    pulls: new Map(),
    issues: new Map(),
    parents: new Map(),
    commits: new Map(),
    comments: [],
    requests: [],
    faults: [],
    app: {},
    transfers: new Map(),
    /** The names of the private repos, and whether the owner's IP allow list refuses the caller's address. */
    access: { private: [], refusesAddress: false },
    /** A token's hour. Only a classic token has `scopes`. */
    quota: { limit: 5000, remaining: 4990, scopes: undefined },
    anonymous: { used: 0, resetAt: 0 },
  };
  const shapes = githubShapes(repo, state);
  const expiryOf = new Map();
  let nextId = 5_000_000_000;
  const addComment = (issue, login, body) => {
    const comment = shapes.comment(nextId++, issue, login, body);
    state.comments.push(comment);
    return comment;
  };
  const lineage = (commit) => (state.parents.has(commit) ? [commit, ...lineage(state.parents.get(commit))] : []);

  const commitNamed = (name) =>
    [...state.parents.keys()].find((commit) => name?.length >= 7 && commit.startsWith(name));

  /** A commit and all that it holds, merged commits too, newest first. */
  function reachableFrom(tip) {
    const found = new Set([tip]);
    for (const commit of found)
      for (const parent of [state.parents.get(commit), state.commits.get(commit)?.merges])
        if (parent) found.add(parent);
    const timeOf = (commit) => state.commits.get(commit)?.at ?? 0;
    return [tip, ...[...found].slice(1).sort((a, b) => timeOf(b) - timeOf(a))];
  }

  function answerAboutCommits(rest, query) {
    const [, name = query.get("sha"), part] = /^\/commits(?:\/(\w+)(\/pulls)?)?$/.exec(rest);
    const commit = commitNamed(name);
    if (rest === "/commits")
      return commit ? paged(reachableFrom(commit).map(shapes.commit), rest, query) : [404, { message: "Not Found" }];
    if (!commit) return [422, { message: `No commit found for SHA: ${name}` }];
    const { pull, files = [] } = state.commits.get(commit) ?? {};
    if (part) return [200, state.pulls.has(pull) ? [shapes.pull(pull, "2022-11-28")] : []];
    return [200, { ...shapes.commit(commit), files: files.map(shapes.file) }];
  }

  /** Whether a JWT is the App's, whose `{ id, installation, publicKey }` a test has put in `app`. */
  function isSignedByApp(token = "") {
    const [header, claims, signature] = token.split(".");
    if (!signature || !state.app.publicKey) return false;
    const { iss, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
    const isSigned = verify(
      "sha256",
      Buffer.from(`${header}.${claims}`),
      state.app.publicKey,
      Buffer.from(signature, "base64url"),
    );
    return isSigned && String(iss) === state.app.id && exp * 1000 > Date.now();
  }

  function answer({ method, path, query, login, body, version, isApp }) {
    const notFound = [404, { message: "Not Found" }];
    if (isApp && path === "/app") return [200, { slug: "flakeproof-app" }];
    if (isApp && method === "POST" && path === `/app/installations/${state.app.installation}/access_tokens`) {
      const token = `ghs_${nextId++}`;
      expiryOf.set(token, Date.now() + 3_600_000);
      return [201, { token, expires_at: new Date(expiryOf.get(token)).toISOString() }];
    }
    if (isApp) return notFound;
    if (path === "/rate_limit") {
      const { quota, anonymous } = state;
      const [limit, remaining] = login ? [quota.limit, quota.remaining] : [60, Math.max(0, 60 - anonymous.used)];
      const core = { limit, remaining, used: limit - remaining, reset: Math.ceil(Date.now() / 1000) + 3600 };
      return [
        200,
        { resources: { core }, rate: core },
        quota.scopes === undefined ? {} : { "x-oauth-scopes": quota.scopes },
      ];
    }
    if (path === "/user")
      return login?.endsWith("[bot]") ? [403, { message: "Resource not accessible by integration" }] : [200, { login }];
    const [, name = repo, below] = /^\/repos\/([^/]+\/[^/]+)(\/.*)?$/.exec(path) ?? [];
    const isPrivate = state.access.private.includes(name);
    if (login && state.access.refusesAddress) return [403, { message: ALLOW_LIST }];
    if (isPrivate && !login) return notFound;
    const isElsewhere = [...state.issues.values()].some((issue) => issue.repo === name);
    if (path.startsWith("/repos/") && !below && (isElsewhere || name.toLowerCase() === repo.toLowerCase()))
      return [200, { ...repoOf(name), private: isPrivate, network_count: 0, subscribers_count: 0 }];
    const [, moved, ofMoved] =
      /^\/issues\/(\d+)(\/timeline)?$/.exec(isElsewhere ? below : path.replace("/repositories/43", "")) ?? [];
    if (state.issues.get(Number(moved))?.repo) return [200, shapes[ofMoved ? "timeline" : "issue"](Number(moved))];
    const [, rest] = new RegExp(`^/(?:repos/${repo}|repositories/42)(/.*)$`, "i").exec(path) ?? [];
    const [, pull] = /^\/pulls\/(\d+)$/.exec(rest) ?? [];
    const [, base, head] = /^\/compare\/(\w+)\.\.\.(\w+)$/.exec(rest) ?? [];
    const [, issue] = /^\/issues\/(\d+)\/comments$/.exec(rest) ?? [];
    const [, thread, part] = /^\/issues\/(\d+)(\/timeline)?$/.exec(rest) ?? [];
    const comment = state.comments.find(({ id }) => rest === `/issues/comments/${id}`);

    if (state.transfers.has(Number(thread))) {
      const location = `${url}/repositories/43/issues/${state.transfers.get(Number(thread))}${part ?? ""}`;
      return [301, { message: "Moved Permanently" }, { location }];
    }
    if (state.pulls.has(Number(pull))) return [200, shapes.pull(Number(pull), version)];
    if (/^\/commits(\/\w+(\/pulls)?)?$/.test(rest)) return answerAboutCommits(rest, query);
    if (rest === "/issues" && method === "GET") return paged(shapes.list(query), rest, query);
    if (shapes.has(Number(thread))) {
      return part ? paged(shapes.timeline(Number(thread)), rest, query) : [200, shapes.issue(Number(thread))];
    }
    if (state.parents.has(base) && state.parents.has(head)) {
      const status =
        base === head
          ? "identical"
          : lineage(head).includes(base)
            ? "ahead"
            : lineage(base).includes(head)
              ? "behind"
              : "diverged";
      return [200, shapes.comparison(base, head, status)];
    }
    if (method !== "GET" && !login) return [401, { message: "Requires authentication" }];
    if (method !== "GET" && login === LOGINS.workflow)
      return [403, { message: "Resource not accessible by integration" }];
    if (body?.body.length > 65_536) return [422, { message: "Body is too long (maximum is 65536 characters)" }];
    if (method === "PATCH" && comment) return [200, Object.assign(comment, { body: body.body })];
    if (!shapes.has(Number(issue))) return notFound;
    if (method === "POST") return [201, addComment(Number(issue), login, body.body)];
    return paged(
      state.comments.filter((one) => one.issue === Number(issue)),
      rest,
      query,
    );
  }

  function paged(all, rest, query) {
    const [size, page] = [Math.min(100, Number(query.get("per_page") ?? 30)), Number(query.get("page") ?? 1)];
    const next = new URLSearchParams({ ...Object.fromEntries(query), page: String(page + 1) });
    const link = `<${url}/repositories/42${rest}?${next}>; rel="next"`;
    return [200, all.slice((page - 1) * size, page * size), page * size < all.length ? { link } : {}];
  }

  function answerToken(request) {
    const { quota } = state;
    if (request.isApp || request.path === "/rate_limit") return answer(request);
    const [status, body, headers] =
      quota.remaining > 0 ? answer(request) : [403, { message: "API rate limit exceeded." }];
    quota.remaining = Math.max(0, quota.remaining - 1);
    const limits = { limit: quota.limit, remaining: quota.remaining, reset: Math.ceil(Date.now() / 1000) + 3600 };
    const named = Object.entries(limits).map(([name, value]) => [`x-ratelimit-${name}`, String(value)]);
    return [status, body, { ...headers, ...Object.fromEntries(named) }];
  }

  /** A caller with no token gets 60 answers, in an hour that starts with its first request. */
  function answerAnonymously(request) {
    const { anonymous } = state;
    if (Date.now() >= anonymous.resetAt) Object.assign(anonymous, { used: 0, resetAt: Date.now() + 3_600_000 });
    const limits = {
      "x-ratelimit-limit": "60",
      "x-ratelimit-remaining": String(Math.max(0, 60 - ++anonymous.used)),
      "x-ratelimit-reset": String(Math.ceil(anonymous.resetAt / 1000)),
    };
    const [status, body, headers] =
      anonymous.used > 60 ? [403, { message: "API rate limit exceeded for 127.0.0.1." }] : answer(request);
    return [status, body, { ...headers, ...limits }];
  }

  const server = createServer(async (incoming, response) => {
    const { pathname, searchParams: query } = new URL(incoming.url, url);
    const token = incoming.headers.authorization?.split(" ")[1];
    const request = {
      method: incoming.method,
      path: pathname.startsWith("/api/v3/") ? decodeURIComponent(pathname.slice("/api/v3".length)) : "",
      query,
      login: expiryOf.get(token) > Date.now() ? LOGINS.app : LOGINS[token],
      isApp: isSignedByApp(token),
      version: incoming.headers["x-github-api-version"],
      body: incoming.method === "GET" ? undefined : JSON.parse((await text(incoming)) || "null"),
      at: performance.now(),
    };
    state.requests.push(request);
    const place = state.faults.findIndex(({ when = () => true }) => when(request));
    const [fault] = place < 0 ? [] : state.faults.splice(place, 1);
    if (fault?.lands) answer(request);
    if (fault?.hangs) return;
    if (fault?.cut)
      return response.writeHead(200, { "content-type": "application/json" }).write("[", () => response.destroy());
    const [status, body, headers] = fault
      ? [fault.status, { message: fault.message ?? "Server Error" }, fault.headers]
      : token && !request.login && !request.isApp
        ? [401, { message: "Bad credentials" }]
        : token || request.path === "/rate_limit"
          ? answerToken(request)
          : answerAnonymously(request);
    Object.assign(request, { status, answer: body });
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/api/v3`;
  return {
    ...state,
    url,
    addComment,
    /** Commits on one branch, oldest first, named as for `sha`. */
    addHistory: (...names) =>
      names.forEach((name, index) => state.parents.set(sha(name), index > 0 ? sha(names[index - 1]) : null)),
    addCommit: (commit, parent, fields) => (state.parents.set(commit, parent), state.commits.set(commit, fields)),
    writes: () =>
      state.requests
        .filter(({ method, path }) => method !== "GET" && !path.startsWith("/app/"))
        .map(({ method }) => method),
    close: () => (server.close(), server.closeAllConnections()),
  };
}
