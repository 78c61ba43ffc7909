import type { ProwPath } from "@/lib/domain/run/prow-path";
import type { CompleteListing, SyncMemory } from "../lister";
import type { RemoteBucket } from "./remote-bucket";

/** What earlier syncs have read in full, so that this one need not. A key is a job's name, or names a finished search
 * and then holds a slash, which no job's folder can. */
export class Coverage {
  private constructor(
    private readonly memory: SyncMemory,
    private readonly bucket: string,
    private readonly scope: string,
    private readonly listings: Map<string, CompleteListing>,
    private readonly since?: number,
  ) {}

  /** Each part of a bucket has its own, since one part says nothing of another. */
  static async load(memory: SyncMemory, bucket: RemoteBucket, { root, area }: ProwPath, since?: number) {
    const scope = `${bucket.url}/${root}${area === "bucket" ? "" : area}`;
    return new Coverage(memory, bucket.url, scope, await memory.findListings(scope), since);
  }

  /** What was read with a later `since` than today's does not count. */
  has(key: string): boolean {
    const listing = this.listings.get(key);
    return listing !== undefined && (listing.since?.getTime() ?? 0) <= (this.since ?? 0);
  }

  cursorOf(job: string): string | undefined {
    return (this.has(job) && this.listings.get(job)?.cursor) || undefined;
  }

  /** The job's stored runs that lie before its cursor. */
  async countRunsBehind(job: string): Promise<number> {
    const { scope, bucket, since } = this;
    const cursor = this.cursorOf(job);
    return cursor ? this.memory.countRunsBehind({ scope, bucket, job, cursor, since }) : 0;
  }

  async add(keys: readonly string[], cursors?: ReadonlyMap<string, string | undefined>): Promise<void> {
    const since = this.since === undefined ? null : new Date(this.since);
    const listings = [...new Set(keys)].map((job) => ({ job, since, cursor: cursors?.get(job) ?? null }));
    if (listings.length > 0) await this.memory.saveListings(this.scope, keys, listings);
    for (const listing of listings) this.listings.set(listing.job, listing);
  }

  async forget(isMeant: (key: string) => boolean): Promise<void> {
    const keys = [...this.listings.keys()].filter(isMeant);
    if (keys.length > 0) await this.memory.saveListings(this.scope, keys, []);
    for (const key of keys) this.listings.delete(key);
  }
}
