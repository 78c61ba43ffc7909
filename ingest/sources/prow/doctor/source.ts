import { plural } from "@/lib/base/format";
import { jobMatcher } from "@/lib/base/job-pattern";
import { proxyAdvice } from "@/lib/base/outbound";
import type { SourceConfig } from "@/lib/config";
import { groupBy } from "@/lib/base/collections";
import type { Address, BucketAddress } from "../address";
import type { FoundRun } from "../../bucket";
import { DirectorySource } from "../directory";
import { findJobs, findOneRun, listJobRuns } from "../remote/find-runs";
import { storageBaseUrl } from "../remote/gcs";
import { findNamedPull, listPullFolders, listPullRuns } from "../remote/pull-runs";
import type { RemoteBucket } from "../remote/remote-bucket";
import { s3BucketUrl } from "../remote/s3";
import type { Selection } from "../../source";
import { checkGlobs, checkGzip, checkPaging } from "./bucket-rules";
import { failed, ok, warning, type Examination, type Outcome } from "@/ingest/doctor/examination";
import { checkRun, chooseRun } from "./one-run";
import { openBucket } from "./open-bucket";

/** How to list each job's runs. */
type Jobs = Map<string, () => Promise<FoundRun[]>>;

type Listed = { jobs: Jobs | null; remote: { address: BucketAddress; bucket: RemoteBucket } | null };

const OF_A_RUN = {
  directory: ["one run"],
  s3: ["paging", "gzip", "one run"],
  gcs: ["paging", "globs", "gzip", "one run"],
};

/** Lists a source as a sync would, and tries the rest on one of its runs. Gives the repo that this run tested. */
export async function examineAddress(
  address: Address,
  exam: Examination,
  source: SourceConfig,
  selection: Selection,
): Promise<string | void> {
  const later = OF_A_RUN[address.kind];
  const listed = await exam.check<Listed>("listing", async () => {
    if (address.kind === "directory") {
      const jobs = await new DirectorySource(address.path).listJobs(selection);
      return { ...ok("The directory can be read."), value: { jobs, remote: null } };
    }
    const endpoint = address.kind === "gcs" ? storageBaseUrl() : s3BucketUrl(address.bucket);
    const { host } = new URL(endpoint);
    exam.ifSilent = `Check that this machine can reach ${host}. ${proxyAdvice(endpoint)}`;
    const bucket = openBucket(address, source);
    const jobs = await listJobs(bucket, address, selection);
    const who = source.private ? "with your credentials" : "without credentials";
    return { ...ok(`${host} lists the bucket ${who}.`), value: { jobs, remote: { address, bucket } } };
  });
  if (!listed) return exam.skip(["jobs", "runs", ...later], "It needs the listing.");
  const { jobs, remote } = listed;
  if (!jobs)
    return exam.skip(["jobs", "runs", ...later], "That would search every PR. Give doctor a link to one of its runs.");

  exam.note("jobs", judgeJobs([...jobs.keys()], source));
  if (jobs.size === 0) return exam.skip(["runs", ...later], "It needs a job.");
  const run = await exam.check("runs", () => chooseRun(jobs));
  if (!run) return exam.skip(later, "It needs a run.");
  const [, , , repo] = await Promise.all([
    remote && exam.check("paging", () => checkPaging((size) => openBucket(remote.address, source, size), run.path)),
    remote?.address.kind === "gcs" && exam.check("globs", () => checkGlobs(remote.bucket, run.path)),
    remote && exam.check("gzip", () => checkGzip(remote.bucket, run.path)),
    exam.check("one run", () => checkRun(run)),
  ]);
  return source.synthetic ? undefined : repo;
}

/** `null` for a folder of many PRs, whose jobs cannot be listed quickly. */
async function listJobs(bucket: RemoteBucket, address: BucketAddress, selection: Selection): Promise<Jobs | null> {
  const { place, onlyPull } = address;
  const { matches } = selection;
  const byJob = (runs: FoundRun[]): Jobs =>
    new Map(
      [...groupBy(runs, ({ job }) => job)].flatMap(([job, own]) => (matches(job) ? [[job, async () => own]] : [])),
    );
  if (place.buildId) return byJob(await findOneRun(bucket, place));
  if (onlyPull) return byJob(await findNamedPull(bucket, place.root, onlyPull, matches));
  if (place.pull !== undefined) return byJob((await listPullRuns(bucket, `${place.path}/`, matches)) ?? []);
  if (place.area === "pull") return listPullFolders(bucket, `${place.path}/`).then(() => null);
  const jobs = [...(await findJobs(bucket, place, selection))];
  return new Map(jobs.map(([job, folders]) => [job, () => listJobRuns(bucket, place.root, folders)]));
}

function judgeJobs(jobs: readonly string[], { jobs: globs }: SourceConfig): Outcome {
  const aliasless = "A presubmit with no alias in pr-logs/directory is not seen here, though a sync finds it.";
  if (jobs.length === 0)
    return failed(
      `No job ${globs ? `matches ${globs.join(" or ")}` : "was found"}. Check the source's url and jobs. ${aliasless}`,
    );
  const idle = globs?.filter((glob) => !jobs.some(jobMatcher([glob]))) ?? [];
  const found = `Found ${plural(jobs.length, "job")}`;
  return idle.length > 0
    ? warning(`${found}, but none matches ${idle.join(" or ")}. Check that in the source's jobs. ${aliasless}`)
    : ok(`${found}.`);
}
