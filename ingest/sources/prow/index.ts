import pMap from "p-map";
import { compareBuildIds, timeOfBuildId } from "@/lib/domain/run/build-id";
import { MOVED_BUCKETS } from "@/lib/domain/run/prow-path";
import { RULES_VERSION } from "@/lib/domain/run/run-record";
import { findKnownRuns } from "../../store/known-runs";
import type { FoundRun } from "../bucket";
import type { SourceKind, SourceReader } from "../source";
import { homeOf, parseAddress } from "./address";
import { BucketSync } from "./bucket-sync";
import type { Lister } from "./lister";
import { openLister } from "./open-buckets";

const JOBS_AT_ONCE = 32;

type SharedRun = Pick<FoundRun, "buildId" | "location"> & { bucket: Pick<FoundRun["bucket"], "url" | "name"> };

/** Prow's files, in a GCS or S3 bucket or in a directory. */
export const prow: SourceKind = (link, configured) => {
  const address = parseAddress(link, configured);
  if (!address) return null;
  return {
    home: homeOf(address),
    ifEmpty: `No Prow job or run was found in ${link}. Runs are in folders such as logs/JOB/BUILD_ID, and buckets delete old ones.`,
    open(entry, intake, http) {
      const lister = openLister(address, entry, http);
      const others = configured.flatMap(({ url }) => parseAddress(url, configured) ?? []);
      const sync = new BucketSync(intake, {
        ...intake.options,
        deck: entry.deck ?? lister.deck,
        repo: entry.repo,
        synthetic: entry.synthetic,
        configuredBuckets: others.map(homeOf),
      });
      return { readRuns: (selection) => lister.findRuns(selection, sync), sharing: sharingOf(lister, sync) };
    },
    propose(wanted) {
      // A link to a closed bucket leads to the public one.
      const isOpen = address.kind === "gcs" && !wanted.private;
      const moved = isOpen ? { ...address, bucket: MOVED_BUCKETS.get(address.bucket) ?? address.bucket } : address;
      return openLister(moved, wanted).propose(wanted.jobs);
    },
    examine: async (...given) => (await import("./doctor/source")).examineAddress(address, ...given),
  };
};

function sharingOf(lister: Lister, sync: BucketSync): SourceReader["sharing"] {
  return {
    async divide(selection, onJob) {
      async function divideJob([job, list]: [string, () => Promise<FoundRun[]>]) {
        const runs = (await worthSharing(job, await list(), sync.options.since))
          .sort((a, b) => compareBuildIds(b.buildId, a.buildId))
          .map(({ buildId, location, bucket: { url, name } }): SharedRun => ({
            buildId,
            location,
            bucket: { url, name },
          }));
        await onJob(job, runs);
      }
      await pMap(await lister.listJobs(selection, sync), divideJob, { concurrency: JOBS_AT_ONCE });
    },
    async read(job, runs) {
      const reopen = async (run: SharedRun) => ({ ...run, job, bucket: await lister.reopen(run.bucket) });
      await sync.take(await pMap(runs as SharedRun[], reopen));
    },
  };
}

/** The runs that are likely to have files to download. */
async function worthSharing(job: string, runs: FoundRun[], since: number | undefined): Promise<FoundRun[]> {
  const stored = await findKnownRuns(job, runs);
  return runs.filter(({ buildId }) => {
    const known = stored.get(buildId);
    if (known) return known.needsVisit && (known.result === null || known.rulesVersion < RULES_VERSION);
    // Where a counted-up ID becomes too old is found by reading in order, which is not work to divide.
    return since === undefined || (timeOfBuildId(buildId) ?? 0) >= since;
  });
}
