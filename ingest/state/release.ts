import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, openAsBlob } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { KIB } from "@/lib/base/limits";
import { outboundFetch } from "@/lib/base/outbound";
import { Problem } from "@/lib/base/problem";
import { MINUTE, SECOND } from "@/lib/base/time";
import { connectGitHub, repoParts, statusOf } from "@/lib/github/client";
import { retrying, type Patience } from "./requests";

export const RELEASE_NAME = "flakeproof-database";

const DESCRIPTION =
  "flakeproof keeps its database here, and it may be the only copy of old runs. Do not delete this release. " +
  "Leave it a draft: once it is published, everyone who can see the repository can download the database.";
const LEAST_BYTES_A_SECOND = 256 * KIB;

export interface Asset {
  id: number;
  name: string;
  state: string;
  size: number;
  digest?: string | null;
}

/** The release that holds a repo's database. It is a draft, because a draft makes no tag, is shown only to those who
 * can push, and still takes assets where published releases are immutable. */
export class DatabaseRelease {
  private readonly github = connectGitHub({ patient: true });
  private uploadUrl?: string;
  /** Someone has published it, as of the last listing. Its copies still count, but new ones go to a new draft. */
  isPublished = false;

  constructor(
    readonly repo: string,
    readonly patience: Patience = {},
  ) {}

  /** Makes the draft if there is none. A token that cannot push sees no drafts, and is refused at that point, so it
   * never takes a hidden release for a missing one. */
  listAssets(): Promise<Asset[]> {
    const { repos } = this.github.rest;
    const where = repoParts(this.repo);
    return this.retrying(async () => {
      // Two first runs may each have made a draft, since drafts can share a tag.
      const releases = (await this.github.paginate(repos.listReleases, { ...where, per_page: 100 }))
        .filter(({ tag_name, name }) => tag_name === RELEASE_NAME || name === RELEASE_NAME)
        .sort((a, b) => a.id - b.id);
      this.isPublished = releases.some(({ draft }) => !draft);
      if (!releases.some(({ draft }) => draft)) {
        // Tools that draft release notes take over the newest draft, unless it is a prerelease.
        const draft = { tag_name: RELEASE_NAME, name: RELEASE_NAME, body: DESCRIPTION, draft: true, prerelease: true };
        releases.push((await repos.createRelease({ ...where, ...draft })).data);
      }
      this.uploadUrl = releases.find(({ draft }) => draft)!.upload_url;
      const assets = releases.map(({ id }) =>
        this.github.paginate(repos.listReleaseAssets, { ...where, release_id: id, per_page: 100 }),
      );
      return (await Promise.all(assets)).flat();
    });
  }

  download(asset: Asset, file: string): Promise<void> {
    return this.retrying(async () => {
      const { data } = await this.github.rest.repos.getReleaseAsset({
        ...repoParts(this.repo),
        asset_id: asset.id,
        headers: { accept: "application/octet-stream" },
        request: { fetch: this.transfer(asset.size), parseSuccessResponseBody: false },
      });
      await pipeline(data as unknown as AsyncIterable<Uint8Array>, createWriteStream(file, { mode: 0o600 }));
      if (await isSame(asset, file)) return;
      throw new Problem("source-unavailable", "What came does not have the size and checksum that GitHub lists.");
    });
  }

  /** Call `listAssets` first. Each attempt takes a new name, since a failed one may have left an asset behind. */
  upload(file: string, nextName: () => string): Promise<Asset> {
    return this.retrying(async () => {
      const body = await openAsBlob(file);
      const { data: asset } = await this.github.request<Asset>({
        method: "POST",
        url: this.uploadUrl!,
        name: nextName(),
        data: body,
        headers: { "content-type": "application/gzip" },
        request: { fetch: this.transfer(body.size) },
      });
      if (await isSame(asset, file)) return asset;
      if (asset?.id) await this.delete(asset);
      throw new Problem("source-unavailable", "GitHub did not confirm the size and checksum of what was sent.");
    });
  }

  delete({ id }: Asset): Promise<void> {
    const request = { ...repoParts(this.repo), asset_id: id, request: { fetch: this.transfer(0) } };
    return this.retrying(async () => {
      await this.github.rest.repos.deleteReleaseAsset(request).catch((error: unknown) => {
        if (statusOf(error) !== 404) throw error;
      });
    });
  }

  /** The client's own `fetch` is for small answers in JSON. */
  private transfer(bytes: number) {
    const timeout = (this.patience.transferTimeout ?? MINUTE) + Math.ceil((bytes / LEAST_BYTES_A_SECOND) * SECOND);
    return (url: string, init: RequestInit) => outboundFetch(url, { ...init, signal: AbortSignal.timeout(timeout) });
  }

  private retrying<T>(work: () => Promise<T>): Promise<T> {
    return retrying(work, this.patience);
  }
}

async function isSame(asset: Asset | undefined, file: string): Promise<boolean> {
  if (asset?.state !== "uploaded" || asset.size !== (await stat(file)).size) return false;
  if (!asset.digest?.startsWith("sha256:")) return true;
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return asset.digest === `sha256:${hash.digest("hex")}`;
}
