import { Problem } from "@/lib/base/problem";
import { projectSource } from "../pipelines";
import type { SourceKind } from "../source";
import { apiUrl } from "./connect";
import { ActionsProject } from "./project";

/** Whatever follows a repo's name, such as a link to one of its runs, stands for the whole repo. */
const REPO = /^\/([\w-]+\/(?!\.\.?(?:\/|$))[\w.-]+?)(?:\.git)?(?:\/|$)/;

/** GitHub Actions, on github.com or on the Enterprise host that `GITHUB_API_URL` names. */
export const actions: SourceKind = (link) => {
  const given = URL.parse(link);
  if (!given || !/^https?:$/.test(given.protocol)) return null;
  const isDotCom = /^(www\.)?github\.com$/.test(given.host);
  const api = URL.parse(apiUrl());
  const isEnterprise = api?.pathname === "/api/v3" ? api.host === given.host : api?.host === `api.${given.host}`;
  if (!isDotCom && !isEnterprise) return null;
  const repo = REPO.exec(given.pathname)?.[1];
  if (!repo) throw new Problem("bad-input", `${link} names no repo. Write it as ${given.origin}/org/repo.`);
  const url = `${isDotCom ? "https://github.com" : given.origin}/${repo}`;
  return projectSource({
    url,
    ifEmpty: `No job of GitHub Actions was found in ${url}. GitHub deletes runs after 90 days by default.`,
    connect: (http, onWarning) => new ActionsProject(url, repo, http, onWarning),
    isOnGitHub: true,
  });
};
