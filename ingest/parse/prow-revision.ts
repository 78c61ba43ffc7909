import { parsePull, repoOfSegment, type ProwPath } from "@/lib/domain/run/prow-path";
import { isSameRepo, type Revision } from "@/lib/domain/run/run";
import { oneLine, shorten } from "@/lib/base/text";
import type { ProwFiles, Refs } from "./prow-json";

/** Prow puts a branch name in its commit fields when it has no commit. */
export const asSha = (text: string | undefined): string | null =>
  text && /^[0-9a-f]{7,64}$/i.test(text) ? text : null;

const KUBERNETES = "kubernetes/kubernetes";

/** What a run tested, from whichever files it has. `sourceRepo` is the repo that its source names. */
export function revisionOf(job: string, place: ProwPath, files: ProwFiles, sourceRepo?: string): Revision {
  const { "started.json": started, "finished.json": finished, "prowjob.json": prowjob } = files;
  const listed = Object.entries(started?.repos ?? finished?.metadata?.repos ?? {}).map(([repo, text]) =>
    parseRefs(repo, text),
  );
  const declared = prowjob?.spec?.refs ?? prowjob?.spec?.extra_refs?.find((extra) => !extra.auxiliary);
  const certain = declared ?? mainRefs(listed, files);
  const refs = certain ?? namesakeOf(listed, job);
  const repo =
    (refs && repoOf(refs)) ?? repoOfSegment(place.segment) ?? (listed.length === 0 ? sourceRepo : null) ?? null;
  // The old runner put a whole refs string in `pull`.
  const legacy = started?.pull?.includes(":") ? parseRefs("", started.pull) : undefined;
  const pulls = (refs?.pulls?.length ? refs.pulls : legacy?.pulls) ?? [];
  const numbers = pulls.flatMap(({ number }) => parsePull(number) ?? []);
  const firstPull = numbers[0] ?? place.pull ?? parsePull(started?.pull) ?? null;
  const isBatch = place.area === "batch" || prowjob?.spec?.type === "batch" || numbers.length > 1;
  const base = asSha(refs?.base_sha ?? legacy?.base_sha ?? listed.find((other) => repoOf(other) === repo)?.base_sha);
  const branch = refs?.base_ref ?? legacy?.base_ref ?? null;

  if (isBatch) {
    return {
      repo,
      branch,
      pull: null,
      batch: numbers.length > 0 || !firstPull ? numbers : [firstPull],
      commit: base,
      head: null,
    };
  }
  // A presubmit's `repo-commit` is a throw-away merge, and its `revision` the PR's head.
  if (firstPull !== null) {
    return {
      repo,
      branch,
      pull: firstPull,
      batch: [],
      commit: base,
      head: asSha(pulls[0]?.sha) ?? asSha(finished?.revision),
    };
  }
  const clones = [...(prowjob?.spec?.extra_refs ?? []), ...listed];
  const other = prowjob?.spec?.refs ? undefined : otherRepoUnderTest(certain, clones, files, sourceRepo);
  if (other) return { ...other, pull: null, batch: [], head: null };
  // These fields hold the commit of whichever repo was cloned first, so a guessed repo gets none of them.
  const isGuess = !certain && repo !== null;
  const [checkedOut, revision] = isGuess ? [] : [checkedOutBy(files), asSha(finished?.revision)];
  const commit = base ?? checkedOut ?? clonedCommit(repo, files) ?? revision ?? null;
  return { repo, branch, pull: null, batch: [], commit, head: null };
}

/** A periodic may test a release that it downloads, and clone nothing or only its tools. Its labels or its source then
 * name the repo. Prow fills in the labels from the first clone, so only one that differs from that is the job's own. */
function otherRepoUnderTest(first: Refs | undefined, clones: Refs[], files: ProwFiles, sourceRepo?: string) {
  const labels = files["prowjob.json"]?.metadata?.labels;
  const own = (key: "org" | "repo" | "base_ref") => {
    const value = labels?.[`prow.k8s.io/refs.${key}`];
    return value === first?.[key] ? undefined : value;
  };
  const cloneOf = (repo: string) => clones.filter((refs) => isSameRepo(repoOf(refs) ?? "", repo));
  const name = own("repo");
  const candidates = [
    repoOf({ org: own("org"), repo: name }),
    ...clones.map(repoOf),
    sourceRepo,
    KUBERNETES,
    repoOf({ org: labels?.["prow.k8s.io/refs.org"], repo: name }),
  ];
  const labelled = candidates.find((repo) => name && repo?.endsWith(`/${name}`));
  const released = versionCommit(files);
  // One source may hold other repos' jobs too, and a run that has nothing to do with its repo stays with its own.
  const isOfSource =
    sourceRepo &&
    (clones.length === 0 || cloneOf(sourceRepo).length > 0 || (released && isSameRepo(sourceRepo, KUBERNETES)));
  const repo = labelled ?? (isOfSource ? sourceRepo : undefined);
  if (!repo || isSameRepo(repo, (first && repoOf(first)) ?? "")) return undefined;

  const [clone] = cloneOf(repo);
  const cloned =
    cloneOf(repo)
      .map(({ base_sha }) => asSha(base_sha))
      .find(Boolean) ?? clonedCommit(repo, files);
  // The version is that of the cluster under test, so it says nothing about another repo that was cloned.
  const commit = clone && !isSameRepo(repo, KUBERNETES) ? cloned : (released ?? cloned);
  return {
    repo,
    branch: clone?.base_ref ?? own("base_ref") ?? null,
    commit: commit ?? (clones.length === 0 ? (checkedOutBy(files) ?? asSha(files["finished.json"]?.revision)) : null),
  };
}

/** A version such as `v1.37.0-alpha.1.512+0123456789abcd` ends in its commit. */
const versionCommit = ({ "finished.json": finished }: ProwFiles) =>
  asSha((finished?.metadata?.["job-version"] ?? finished?.["job-version"])?.split("+")[1]);

const clonedCommit = (repo: string | null, { "clone-records.json": records }: ProwFiles) =>
  asSha(records?.find(({ refs }) => repo && refs && isSameRepo(repoOf(refs) ?? "", repo))?.final_sha);

const checkedOutBy = ({ "started.json": started, "finished.json": finished }: ProwFiles) =>
  asSha(started?.["repo-commit"] ?? started?.["repo-version"] ?? finished?.metadata?.["repo-commit"]);

const repoOf = ({ org, repo }: Refs) => (org && repo ? `${org}/${repo}` : null);

/** Reads `<branch>[:<base sha>][,<pr>:<head sha>[:<git ref>]]…`. */
function parseRefs(fullName: string, text = ""): Refs {
  const [base = "", ...pulls] = text.split(",");
  const [branch, sha] = base.split(":");
  // The old runner named Kubernetes's repos by their Go import path.
  const name = shorten(oneLine(fullName), 200)
    .replace(/^github\.com\//, "")
    .replace(/^k8s\.io\//, "kubernetes/")
    .replace(/^sigs\.k8s\.io\//, "kubernetes-sigs/");
  const [org, ...repo] = name.split("/");
  return {
    org,
    repo: repo.join("/"),
    base_ref: branch || undefined,
    base_sha: sha,
    pulls: pulls.map((pull) => ({ number: pull.split(":")[0], sha: pull.split(":")[1] })),
  };
}

/** `repos` does not mark the main one. It is the one with a PR, or the one that the old runner names. */
function mainRefs(listed: Refs[], { "finished.json": finished }: ProwFiles): Refs | undefined {
  if (listed.length <= 1) return listed[0];
  const named = finished?.metadata?.repo;
  return (
    listed.find(({ pulls }) => pulls?.length) ??
    listed.find((refs) => named && repoOf(refs) === repoOf(parseRefs(named)))
  );
}

/** A guess: the repo with the longest name that is part of the job's. */
function namesakeOf(listed: Refs[], job: string): Refs | undefined {
  return listed.filter(({ repo }) => repo && job.includes(repo)).sort((a, b) => b.repo!.length - a.repo!.length)[0];
}
