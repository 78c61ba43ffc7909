import path from "node:path";
import type { SourceConfig } from "@/lib/config";
import { isProblem, Problem } from "@/lib/base/problem";
import { KNOWN_DECKS, parseProwPath, parsePull, type ProwPath } from "@/lib/domain/run/prow-path";
import type { PullName } from "@/lib/domain/run/pull";

export interface BucketAddress {
  kind: "gcs" | "s3";
  bucket: string;
  place: ProwPath;
  deck?: string;
  /** From a PR's history page, which does not say where in the bucket the PR is. */
  onlyPull?: PullName;
}

export type Address = BucketAddress | { kind: "directory"; path: string };

const FORMS =
  "Give gs://BUCKET[/PATH], s3://BUCKET[/PATH], a Prow run, job-history or pr-history link, a gcsweb link, or a directory.";
const GOOGLE_PAGE =
  /^(?:storage\.(?:googleapis|cloud\.google)\.com|console\.cloud\.google\.com\/storage\/browser(?:\/_details)?)\/([^;]*)/;
const DECK_PAGE = /^(.*?)\/(?:view|job-history)\/(?:(gc?s|s3)\/)?(.+)$/;
const BUCKET_URL = /^(gs|s3):\/\/(.*)$/s;

/** Understands any address of Prow results that a maintainer has at hand, and gives `null` for any other. */
export function parseAddress(text: string, configured: readonly SourceConfig[] = []): Address | null {
  const typed = text.trim();
  const refuse = (why: string) => new Problem("bad-input", `${typed} ${why}`);
  if (!typed.includes("://")) return { kind: "directory", path: path.resolve(typed) };

  function inBucket(location: string, storage = "gs", deck?: string): BucketAddress {
    const [bucket = "", ...rest] = location.split("/");
    if (!/^\w[\w.-]*$/.test(bucket)) throw refuse(`names no bucket. ${FORMS}`);
    return { kind: storage === "s3" ? "s3" : "gcs", bucket, place: parseProwPath(rest.join("/")), deck };
  }
  const [, scheme, inScheme = ""] = BUCKET_URL.exec(typed) ?? [];
  if (scheme) return inBucket(inScheme, scheme);

  const url = URL.parse(typed);
  if (!url || !/^https?:$/.test(url.protocol)) return null;
  const pathname = decodeSafely(url.pathname);
  if (pathname.startsWith("/gcs/")) return inBucket(pathname.slice("/gcs/".length));
  const [, objectPath] = GOOGLE_PAGE.exec(url.hostname + pathname) ?? [];
  if (objectPath !== undefined) return inBucket(objectPath);
  if (/\/view\/prowjob\//.test(pathname)) throw refuse("names no bucket. Open it, and give the link that it leads to.");

  const [, deckPath, storage, location] = DECK_PAGE.exec(pathname) ?? [];
  if (location) return inBucket(location, storage, url.origin + deckPath);
  if (!/^\/pr-history\/?$/.test(pathname)) return null;

  const [org, repo, pull] = [
    url.searchParams.get("org"),
    url.searchParams.get("repo"),
    parsePull(url.searchParams.get("pr") ?? ""),
  ];
  if (!org || !repo || !pull) throw refuse("needs org, repo and pr in its query.");
  const known = [...KNOWN_DECKS].map(([bucket, deck]) => ({ url: `gs://${bucket}`, deck }));
  const served = [...configured, ...known].find((source) => source.deck === url.origin && BUCKET_URL.test(source.url));
  const [, homeScheme, home] = BUCKET_URL.exec(served?.url ?? "") ?? [];
  if (!home)
    throw refuse(`names no bucket. Give a link to one of its runs, or configure a source with "deck: ${url.origin}".`);
  const { bucket, place } = inBucket(home);
  return {
    ...inBucket(`${bucket}/${place.root}pr-logs/pull`, homeScheme, url.origin),
    onlyPull: { repo: `${org}/${repo}`, pull },
  };
}

export function homeOf(address: Address): string {
  return address.kind === "directory" ? address.path : `${address.kind === "s3" ? "s3" : "gs"}://${address.bucket}`;
}

/** The job and PR that a link shows, and a test for the sources that could hold it. `null` for any other link. */
export function parseJobLink(link: string, configured: readonly SourceConfig[]) {
  let shown: Address | null;
  try {
    shown = parseAddress(link);
  } catch (error) {
    if (isProblem(error, "bad-input")) return null;
    throw error;
  }
  if (!shown || shown.kind === "directory" || !shown.place.job) return null;
  const { bucket, place } = shown;
  function mayBeIn({ url }: SourceConfig): boolean {
    const own = parseAddress(url, configured);
    if (!own) return false;
    return own.kind === "directory" || (own.bucket === bucket && (own.place.job ?? place.job) === place.job);
  }
  return { job: shown.place.job, pull: place.pull, mayBeIn };
}

function decodeSafely(pathname: string): string {
  try {
    return decodeURIComponent(pathname);
  } catch {
    return pathname;
  }
}
