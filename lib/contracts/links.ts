export type Query = Record<string, string | number | readonly string[] | null | undefined>;

const part = encodeURIComponent;

/** Leaves out what is not set, and keeps times and shares readable. */
export function withQuery(path: string, query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([key, values]) =>
    [values ?? []].flat().flatMap((value) => (value === "" ? [] : `${key}=${part(value)}`)),
  );
  return pairs.length > 0 ? `${path}?${pairs.join("&").replaceAll("%3A", ":").replaceAll("%2F", "/")}` : path;
}

export const FEED_PATH = "/feed.xml";

export const changePath = (id: string, query?: Query): string => withQuery(`/changes/${part(id)}`, query);
export const olderRunsPath = (id: string): string => `${changePath(id)}/older-runs`;
export const branchPath = (branch: string, query?: Query): string => withQuery(`/branches/${part(branch)}`, query);
export const jobPath = (job: string, query?: Query): string => withQuery(`/jobs/${part(job)}`, query);
export const runPath = (job: string, buildId: string): string => `${jobPath(job)}/runs/${part(buildId)}`;
export const errorPath = (id: string, query?: Query): string => withQuery(`/errors/${part(id)}`, query);
export const testPath = (id: string, query?: Query): string => withQuery(`/tests/${part(id)}`, query);

/** A GitLab project's groups stand where a GitHub org does. */
export function pullPath(repo: string, pull: number, query?: Query): string {
  const cut = repo.lastIndexOf("/");
  return withQuery(`/pulls/${part(repo.slice(0, cut))}/${part(repo.slice(cut + 1))}/${pull}`, query);
}

interface Hosted {
  repo: string | null;
  synthetic: boolean;
  /** Of a run, which tells a GitLab project from a GitHub one. */
  url?: string | null;
}

/** An invented repo gets no link, since the name may belong to someone. */
function repoUrl({ repo, synthetic, url }: Hosted): string | null {
  if (!repo || synthetic || !/^[\w-][\w.-]*(\/[\w.-]+)+$/.test(repo)) return null;
  const own = url && (/^(.+\/-)\/(?:jobs|pipelines)\/\d+/.exec(url) ?? /^(.+)\/actions\/runs\/\d+/.exec(url))?.[1];
  return own || `https://github.com/${repo}`;
}

export const isOnGitLab = (hosted: Hosted): boolean => repoUrl(hosted)?.endsWith("/-") ?? false;

function inRepo(hosted: Hosted, path: string): string | null {
  const base = repoUrl(hosted);
  return base && `${base}/${path}`;
}

export const pullUrl = (hosted: Hosted, pull: number) =>
  inRepo(hosted, `${isOnGitLab(hosted) ? "merge_requests" : "pull"}/${pull}`);
export const newIssueUrl = (hosted: Hosted) => inRepo(hosted, "issues/new");
export const commitUrl = (hosted: Hosted, commit: string) => inRepo(hosted, `commit/${part(commit)}`);
export const sourceUrl = (hosted: Hosted, commit: string, path: string, line: number) =>
  inRepo(hosted, `blob/${part(commit)}/${path.split("/").map(part).join("/")}#L${line}`);
export const compareUrl = (hosted: Hosted, from: string, to: string) =>
  inRepo(hosted, `compare/${part(from)}...${part(to)}`);
