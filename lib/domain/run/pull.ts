import { parsePull } from "./prow-path";

export interface PullName {
  repo: string;
  pull: number;
}

/** What GitHub says of a PR. */
export interface PullFacts {
  title: string;
  open: boolean;
  branch: string | null;
  head: string | null;
  mergedAt: number | null;
  mergeCommit: string | null;
  /** It carries the label kind/flake. */
  fixesFlake: boolean;
}

const PULL_NAME =
  /^(?:https:\/\/github\.com\/)?(\w[\w.-]*(?:\/(?!\.\.?[#/])[\w.-]+)+?)(?:#(\d+)\/?|\/pull\/(\d+)(?:\/(?:files|changes|commits|checks)\b[^\s?#]*|\/)?(?:[?#]\S*)?)$/;

/** Reads `org/repo#N`, or a link to a PR or to one of its tabs. */
export function parsePullName(text: string): PullName | null {
  const [, repo, named, linked] = PULL_NAME.exec(text.trim()) ?? [];
  const pull = parsePull(named ?? linked);
  return repo && pull ? { repo, pull } : null;
}

/** A GitLab project may lie in groups within groups. */
export const couldBeOnGitHub = ({ repo }: { repo: string }): boolean => /^\w[\w.-]*\/[\w.-]+$/.test(repo);

export const nameOfPull = ({ repo, pull }: PullName): string => `${repo}#${pull}`;

/** GitHub ignores case. */
export const keyOfPull = (name: PullName): string => nameOfPull(name).toLowerCase();
