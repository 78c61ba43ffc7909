import { spawnSync } from "node:child_process";
import path from "node:path";

export interface Repository {
  /** The working directory, where there is no git repository yet. */
  root: string;
  /** `org/repo`, if its origin is on github.com. */
  name?: string;
}

function git(...args: string[]): string {
  const { status, stdout } = spawnSync("git", args, { encoding: "utf8" });
  return status === 0 ? stdout.trim() : "";
}

export function findRepository(): Repository {
  const origin = git("config", "--get", "remote.origin.url");
  const [, name] = /(?:^|[@/])github\.com[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(origin) ?? [];
  return { root: path.resolve(git("rev-parse", "--show-cdup")), name };
}

/** Where Pages serves a repository that has no domain of its own. */
export function pagesUrlOf(name: string): string {
  const [org = "", repo = ""] = name.split("/");
  const host = `${org.toLowerCase()}.github.io`;
  return repo.toLowerCase() === host ? `https://${host}` : `https://${host}/${repo}`;
}
