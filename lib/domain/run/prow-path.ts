import { isProwBuildId } from "./build-id";
import { MAX_INT } from "@/lib/base/limits";

/** What a path in a bucket names. Each part is there only if the path goes that deep. */
export interface ProwPath {
  /** What precedes `logs/` or `pr-logs/`: empty, or ending in a slash. */
  root: string;
  area: "bucket" | "logs" | "pr-logs" | "directory" | "pull" | "batch";
  /** `org_repo` or `repo`; the default repo has none. */
  segment?: string;
  pull?: number;
  job?: string;
  buildId?: string;
  /** The path up to the last part that was understood, with no final slash. */
  path: string;
}

/** A Deck's current bucket comes before its former ones. */
export const KNOWN_DECKS = new Map([
  ["kubernetes-ci-logs", "https://prow.k8s.io"],
  ["kubernetes-jenkins", "https://prow.k8s.io"],
  ["test-platform-results-public", "https://prow.ci.openshift.org"],
  ["test-platform-results", "https://prow.ci.openshift.org"],
  ["origin-ci-test", "https://prow.ci.openshift.org"],
]);

/** Buckets that are closed to the public, though old links and dashboards still name them, and where their runs are. */
export const MOVED_BUCKETS = new Map([
  ["test-platform-results", "test-platform-results-public"],
  ["origin-ci-test", "test-platform-results-public"],
]);

export function parsePull(text: string | undefined): number | undefined {
  return text && /^\d{1,10}$/.test(text) && Number(text) <= MAX_INT ? Number(text) : undefined;
}

export function parseProwPath(path: string): ProwPath {
  const parts = path.split("/").filter(Boolean);
  const start = parts.findIndex((part) => part === "logs" || part === "pr-logs");
  let next = start < 0 ? parts.length : start;
  const root = parts
    .slice(0, next)
    .map((part) => `${part}/`)
    .join("");
  const take = (...expected: string[]) => (expected.includes(parts[next] ?? "") ? parts[next++] : undefined);
  const found: ProwPath = { root, area: "bucket", path: "" };

  if (take("logs")) found.area = "logs";
  else if (take("pr-logs"))
    found.area = take("directory") ? "directory" : !take("pull") ? "pr-logs" : take("batch") ? "batch" : "pull";

  if (found.area === "pull") {
    if (parts[next] && parsePull(parts[next]) === undefined) found.segment = parts[next++];
    found.pull = parsePull(parts[next]);
    if (found.pull !== undefined) next++;
  }
  if (parts[next] && (["logs", "directory", "batch"].includes(found.area) || found.pull !== undefined)) {
    found.job = parts[next++];
    const buildId = parts[next]?.replace(/\.txt$/, "") ?? "";
    if (isProwBuildId(buildId)) found.buildId = parts[next++] = buildId;
  }
  return { ...found, path: parts.slice(0, next).join("/") };
}

/** GitHub allows no underscore in an org's name, so the first one divides the two. A last resort. */
export function repoOfSegment(segment: string | undefined): string | null {
  return segment && /^[^_]+_./.test(segment) ? segment.replace("_", "/") : null;
}

/** The folders that may hold a PR's runs, one for each path strategy, the most usual first. */
export function pullFolders(root: string, repo: string, pull: number): string[] {
  const segments = [`${repo.replaceAll("/", "_")}/`, `${repo.split("/").slice(1).join("_")}/`, ""];
  return segments.map((segment) => `${root}pr-logs/pull/${segment}${pull}/`);
}

export function deckRunUrl(deck: string, bucket: string, path: string, storage = "gs"): string {
  return `${deck}/view/${storage}/${[bucket, ...path.split("/")].map(encodeURIComponent).join("/")}`;
}
