import { Problem } from "@/lib/base/problem";
import { projectSource } from "../pipelines";
import type { SourceKind } from "../source";
import { GitLabProject } from "./project";

const HOSTED = "https://gitlab.com";
/** A project may lie in groups within groups. Its own pages follow a dash. */
const PROJECT = /^\/(\w[\w.-]*(?:\/\w[\w.-]*?)+?)(?:\.git)?(?:\/-(?:\/.*)?|\/?)$/;

/** The GitLab that `GITLAB_TOKEN` is for. It may be served below a path. */
function ownServer(): string {
  const given = process.env.GITLAB_HOST?.trim() || HOSTED;
  const url = URL.parse(given.includes("://") ? given : `https://${given}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Problem("bad-config", "GITLAB_HOST is not a web address. Write it as https://gitlab.example.org.");
  return (url.origin + url.pathname).replace(/\/+$/, "");
}

/** GitLab CI, on gitlab.com or under `GITLAB_HOST`. */
export const gitlab: SourceKind = (link) => {
  const given = URL.parse(link);
  if (!given || !/^https?:$/.test(given.protocol)) return null;
  const [own, address] = [ownServer(), given.origin + given.pathname];
  const server = [own, HOSTED].find((base) => `${address}/`.startsWith(`${base}/`));
  if (!server) return null;
  const repo = PROJECT.exec(address.slice(server.length))?.[1];
  if (!repo) throw new Problem("bad-input", `${link} names no project. Write it as ${server}/group/project.`);
  const token = server === own ? process.env.GITLAB_TOKEN?.trim() || undefined : undefined;
  return projectSource({
    url: `${server}/${repo}`,
    ifEmpty: `No job of GitLab CI was found in ${server}/${repo}.`,
    connect: (http, onWarning) => new GitLabProject({ server, repo, token, isOwn: server === own }, http, onWarning),
  });
};
