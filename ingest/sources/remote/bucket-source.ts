import { distinct } from "@/lib/base/collections";
import { literalGlob } from "@/lib/base/job-pattern";
import { Problem } from "@/lib/base/problem";
import { KNOWN_DECKS } from "@/lib/domain/run/prow-path";
import type { BucketAddress } from "../address";
import type { Bucket, FoundRun } from "../bucket";
import type { Intake, Selection, Source, SyncMemory } from "../source";
import {
  findJobs,
  findNamedPull,
  findOneRun,
  listJobRuns,
  listPullFolders,
  listPullRuns,
  searchPulls,
} from "./find-runs";
import { followJobs, scopeOf } from "./follow-jobs";
import type { RemoteBucket } from "./remote-bucket";

/** A bucket, or the part of one that an address names: a folder, a job, a PR or a run. */
export class BucketSource implements Source {
  readonly deck?: string;

  constructor(
    private readonly bucket: RemoteBucket,
    private readonly address: BucketAddress,
  ) {
    this.deck = address.deck;
  }

  async findRuns(selection: Selection, intake: Intake): Promise<void> {
    const { bucket } = this;
    const { place } = this.address;
    const take = (runs: FoundRun[]) => intake.take(runs.filter(({ job }) => selection.matches(job)));
    if (place.buildId) return take(await findOneRun(bucket, place));
    if (this.namesPull) return take(await this.runsOfPull());
    if (place.area !== "pull") return followJobs(bucket, place, selection, intake);
    const folder = `${place.path}/`;
    const repos = place.segment ? [] : (await listPullFolders(bucket, folder)).repos;
    const batches = place.segment ? [] : await listPullRuns(bucket, `${folder}batch/`);
    return take([...batches, ...(await searchPulls(bucket, [folder, ...repos], selection.matches))]);
  }

  async listJobs(selection: Selection, memory: SyncMemory): Promise<Map<string, () => Promise<FoundRun[]>>> {
    const { bucket } = this;
    const { place } = this.address;
    if (place.buildId || place.area === "pull") return new Map();
    const listings = await memory.findListings(scopeOf(bucket, place));
    const jobs = [...(await findJobs(bucket, place, selection))];
    return new Map(
      jobs.map(([job, folders]) => [
        job,
        () => listJobRuns(bucket, place.root, folders, listings.get(job)?.cursor ?? undefined),
      ]),
    );
  }

  async reopen(): Promise<Bucket> {
    return this.bucket;
  }

  async propose(wanted?: string[]) {
    const { place, deck = KNOWN_DECKS.get(this.bucket.name) } = this.address;
    const jobs = wanted ?? (await this.jobsShown())?.map(literalGlob);
    return { url: `${this.bucket.url}/${jobs ? place.root : place.path}`.replace(/\/$/, ""), deck, jobs };
  }

  private get namesPull(): boolean {
    return this.address.onlyPull !== undefined || this.address.place.pull !== undefined;
  }

  private runsOfPull(): Promise<FoundRun[]> {
    const { place, onlyPull } = this.address;
    return onlyPull ? findNamedPull(this.bucket, place.root, onlyPull) : listPullRuns(this.bucket, `${place.path}/`);
  }

  /** Only a PR's address needs a request, since it does not name its jobs. */
  private async jobsShown(): Promise<string[] | undefined> {
    if (this.address.place.job) return [this.address.place.job];
    if (!this.namesPull) return undefined;
    const jobs = distinct((await this.runsOfPull()).map(({ job }) => job)).sort();
    if (jobs.length > 0) return jobs;
    const advice = "Give a newer PR, or name the jobs with --jobs.";
    throw new Problem("source-refused", `That PR has no runs in ${this.bucket.url}. ${advice}`);
  }
}
