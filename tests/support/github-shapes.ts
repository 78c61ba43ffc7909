import { hash } from "node:crypto";

const API = "https://api.github.example";
const WEB = "https://github.example";
const LONG_AGO = "2020-01-01T00:00:00Z";

const sha = (name) => hash("sha1", name);
const wholeSeconds = (time) => (time ? new Date(time).toISOString().replace(/\.\d+/, "") : null);
const urls = (base, names) => Object.fromEntries(names.split(" ").map((name) => [`${name}_url`, `${base}/${name}`]));
const each = (names, value) => Object.fromEntries(names.split(" ").map((name) => [name, value]));

const userOf = (login) => ({
  ...{ login, id: 1, node_id: "U_1", gravatar_id: "", site_admin: false, url: `${API}/users/${login}` },
  type: login.endsWith("[bot]") ? "Bot" : "User",
  ...urls(
    API,
    "avatar events followers following gists html organizations received_events repos starred subscriptions",
  ),
});

export const repoOf = (name) => ({
  ...{ id: 42, node_id: "R_42", name: name.split("/")[1], full_name: name, owner: userOf(name.split("/")[0]) },
  ...{ url: `${API}/repos/${name}`, default_branch: "main", created_at: LONG_AGO, updated_at: LONG_AGO },
  ...urls(API, "archive assignees blobs branches clone collaborators comments commits compare contents contributors"),
  ...urls(API, "deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment"),
  ...urls(API, "issue_events issues keys labels languages merges milestones notifications pulls releases ssh"),
  ...urls(API, "stargazers statuses subscribers subscription svn tags teams trees"),
  ...each("description homepage language license mirror_url pushed_at", null),
  ...each("archived disabled fork private has_downloads has_issues has_pages has_projects has_wiki", false),
  ...each("forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count", 0),
});

/**
 * GitHub's answers about a repo, whole enough for its OpenAPI description. An issue has `title`, `body`, `labels`,
 * `openedAt`, `closedAt`, `closedAs`, `updatedAt`, and earlier `events` such as `{ event: "closed", at }`. A PR also has
 * `base`, `head`, `mergedAt`, `mergeCommit` and `closed`; with `repo` it is another repo's, and shows only in timelines.
 */
export function githubShapes(repo, { issues, pulls, comments, parents, commits }) {
  const fieldsOf = (number) => issues.get(number) ?? pulls.get(number);
  const has = (number) => fieldsOf(number) !== undefined && !fieldsOf(number).repo;

  function common(number) {
    const { title = "A change", body = null, labels = [], openedAt = LONG_AGO, ...fields } = fieldsOf(number);
    const closedAt = wholeSeconds(fields.closedAt ?? fields.mergedAt ?? (fields.closed && openedAt));
    // A mention by another thread does not count as an update.
    const times = [openedAt, closedAt, fields.updatedAt, ...(fields.events ?? []).map(({ at }) => at)];
    return {
      ...{
        id: number,
        node_id: `I_${number}`,
        number,
        title,
        body,
        state: closedAt ? "closed" : "open",
        locked: false,
      },
      ...{ user: userOf("author"), author_association: "NONE", assignee: null, milestone: null, comments: 0 },
      assignees: (fields.assignees ?? []).map(userOf),
      ...{ created_at: wholeSeconds(openedAt), closed_at: closedAt, url: API, comments_url: API },
      updated_at: times.filter(Boolean).map(wholeSeconds).sort().at(-1),
      html_url: `${WEB}/${fields.repo ?? repo}/${pulls.has(number) ? "pull" : "issues"}/${number}`,
      labels: labels.map((name) => ({
        id: 1,
        node_id: "L",
        url: API,
        name,
        description: null,
        color: "f00",
        default: false,
      })),
    };
  }

  function issue(number) {
    const { closedAs = "completed", mergedAt, repo: own = repo } = fieldsOf(number);
    const shared = common(number);
    return {
      ...shared,
      ...urls(API, "events labels"),
      repository_url: `${API}/repos/${own}`,
      state_reason: shared.closed_at && !pulls.has(number) ? closedAs : null,
      ...(pulls.has(number) && {
        pull_request: { url: API, ...urls(WEB, "html diff patch"), merged_at: wholeSeconds(mergedAt) },
      }),
    };
  }

  function pull(number, version) {
    const { mergedAt = null, mergeCommit = sha("a test merge"), base = "main", head = sha("head") } = pulls.get(number);
    const side = (ref, commit) => ({ label: ref, ref, sha: commit, repo: repoOf(repo), user: userOf("author") });
    return {
      ...common(number),
      ...{
        base: side(base, sha("base")),
        head: side(pulls.get(number).headBranch ?? "topic", head),
        merged: mergedAt !== null,
        merged_at: mergedAt,
      },
      ...(version === "2022-11-28" && { merge_commit_sha: mergeCommit }),
      ...urls(API, "commits diff issue patch review_comment review_comments statuses"),
      ...each("additions changed_files commits deletions review_comments", 1),
      ...each("auto_merge mergeable merged_by", null),
      ...{ mergeable_state: "unknown", maintainer_can_modify: false },
      _links: each("comments commits statuses html issue review_comments review_comment self", { href: API }),
    };
  }

  /** Issues and PRs together. Several labels must all be there, and `since` includes its own second. */
  function list(query) {
    const state = query.get("state") ?? "open";
    const labels = query.get("labels")?.split(",") ?? [];
    const time = query.get("sort") === "updated" ? "updated_at" : "created_at";
    const found = [...issues.keys(), ...pulls.keys()]
      .filter(has)
      .map(issue)
      .filter((one) => state === "all" || one.state === state)
      .filter((one) => labels.every((label) => one.labels.some(({ name }) => name === label)))
      .filter((one) => one.updated_at >= (query.get("since") ?? ""))
      .sort((a, b) => a[time].localeCompare(b[time]) || a.number - b.number);
    return query.get("direction") === "asc" ? found : found.reverse();
  }

  /** A closing names no PR, and a mention carries the whole thread but no branch or merge commit. */
  function timeline(number) {
    const { closed_at: closedAt } = common(number);
    const changes = [...(fieldsOf(number).events ?? []), ...(closedAt ? [{ event: "closed", at: closedAt }] : [])];
    const mention = new RegExp(`(#|/issues/|/pull/)${number}\\b`);
    return [
      ...changes.map(({ event, at }, id) => ({
        ...{ id, node_id: "E", url: API, actor: userOf("author"), event, created_at: wholeSeconds(at) },
        ...each("commit_id commit_url performed_via_github_app", null),
      })),
      ...[...issues.keys(), ...pulls.keys()]
        .filter((other) => mention.test(fieldsOf(other).body ?? ""))
        .map(issue)
        .map((other) => ({
          ...{ event: "cross-referenced", created_at: other.created_at, updated_at: other.created_at },
          source: { type: "issue", issue: other },
        })),
      ...comments.filter((one) => one.issue === number).map((one) => ({ ...one, event: "commented", actor: one.user })),
    ].sort((a, b) => a.created_at.localeCompare(b.created_at));
  }

  function commit(name) {
    const { message = "A change", at = LONG_AGO, merges } = commits.get(name) ?? {};
    const person = { name: "Author", email: "author@github.example", date: wholeSeconds(at) };
    return {
      ...{ sha: name, node_id: "C", url: API, ...urls(API, "html comments"), author: null, committer: null },
      commit: { url: API, author: person, committer: person, message, comment_count: 0, tree: { sha: name, url: API } },
      parents: [parents.get(name), merges].filter(Boolean).map((parent) => ({ sha: parent, url: API })),
    };
  }

  const file = (filename) => ({
    ...{ sha: sha(filename), filename, status: "modified", ...urls(API, "blob raw contents") },
    ...each("additions deletions changes", 1),
  });

  function comparison(base, head, status) {
    const ofBase = commit(base);
    return {
      ...{ status, url: `${API}/compare/${base}...${head}`, ...urls(WEB, "html permalink diff patch") },
      ...{
        base_commit: ofBase,
        merge_base_commit: ofBase,
        commits: [],
        ...each("ahead_by behind_by total_commits", 0),
      },
    };
  }

  const comment = (id, number, login, body) => ({
    ...{ id, node_id: `IC_${id}`, issue: number, body, user: userOf(login), url: API, issue_url: API },
    ...{ author_association: "NONE", ...each("created_at updated_at", wholeSeconds(Date.now())) },
    html_url: `${WEB}/${repo}/pull/${number}#issuecomment-${id}`,
  });

  return { has, issue, pull, list, timeline, comparison, commit, file, comment };
}
