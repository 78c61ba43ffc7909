import { distinct } from "@/lib/base/collections";
import { literalGlob } from "@/lib/base/job-pattern";
import { Problem } from "@/lib/base/problem";
import { KNOWN_DECKS } from "@/lib/domain/run/prow-path";
import type { BucketAddress } from "../address";
import type { Bucket, FoundRun } from "../../bucket";
import type { Selection } from "../../source";
import type { BucketIntake, Lister } from "../lister";
import { Coverage } from "./coverage";
import { findJobs, findOneRun, listJobRuns } from "./find-runs";
import { followJobs } from "./follow-jobs";
import { findNamedPull, listPullFolders, listPullRuns } from "./pull-runs";
import type { RemoteBucket } from "./remote-bucket";
import { searchPulls } from "./search-pulls";

/** A bucket, or the part of one that an address names: a folder, a job, a PR or a run. */
export class BucketSource implements Lister {
  readonly deck?: string;

  constructor(
    private readonly bucket: RemoteBucket,
    private readonly address: BucketAddress,
  ) {
    this.deck = address.deck;
  }

  async findRuns(selection: Selection, intake: BucketIntake): Promise<void> {
    const { bucket } = this;
    const { place } = this.address;
    const { matches } = selection;
    if (place.buildId) return intake.take((await findOneRun(bucket, place)).filter(({ job }) => matches(job)));
    if (this.namesPull) return intake.take(await this.runsOfPull(matches));
    if (place.area !== "pull") return followJobs(bucket, place, selection, intake);
    const folder = `${place.path}/`;
    const repos = place.segment ? [] : (await listPullFolders(bucket, folder)).repos;
    if (!place.segment) await intake.take((await listPullRuns(bucket, `${folder}batch/`, matches)) ?? []);
    const { problem } = await searchPulls(bucket, { repos: [folder, ...repos], matches }, intake);
    if (problem) throw problem;
  }

  async listJobs(
    selection: Selection,
    { memory, options }: BucketIntake,
  ): Promise<Map<string, () => Promise<FoundRun[]>>> {
    const { bucket } = this;
    const { place } = this.address;
    if (place.buildId || place.area === "pull") return new Map();
    const coverage = await Coverage.load(memory, bucket, place, options.since);
    const jobs = [...(await findJobs(bucket, place, selection))];
    return new Map(
      jobs.map(([job, folders]) => [job, () => listJobRuns(bucket, place.root, folders, coverage.cursorOf(job))]),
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

  private async runsOfPull(matches: (job: string) => boolean): Promise<FoundRun[]> {
    const { place, onlyPull } = this.address;
    if (onlyPull) return findNamedPull(this.bucket, place.root, onlyPull, matches);
    return (await listPullRuns(this.bucket, `${place.path}/`, matches)) ?? [];
  }

  /** Only a PR's address needs a request, since it does not name its jobs. */
  private async jobsShown(): Promise<string[] | undefined> {
    if (this.address.place.job) return [this.address.place.job];
    if (!this.namesPull) return undefined;
    const jobs = distinct((await this.runsOfPull(() => true)).map(({ job }) => job)).sort();
    if (jobs.length > 0) return jobs;
    const advice = "Give a newer PR, or name the jobs with --jobs.";
    throw new Problem("source-refused", `That PR has no runs in ${this.bucket.url}. ${advice}`);
  }
}
