import { parseProwPath, parsePull, pullFolders } from "@/lib/domain/run/prow-path";
import type { PullName } from "@/lib/domain/run/pull";
import type { FoundRun } from "../../bucket";
import { lastPart, listJobRuns } from "./find-runs";
import type { RemoteBucket } from "./remote-bucket";

type Matches = (job: string) => boolean;

/** The runs on a PR, of one job on it, or in the folder of batches, whether or not they have an alias. It goes level by
 * level, because a listing at any depth makes the server walk every artifact. `null` if the folder holds no job. */
export async function listPullRuns(bucket: RemoteBucket, folder: string, matches: Matches): Promise<FoundRun[] | null> {
  const jobs = parseProwPath(folder).job ? [folder] : (await bucket.list({ prefix: folder, delimiter: "/" })).folders;
  if (jobs.length === 0) return null;
  return listJobRuns(
    bucket,
    "",
    jobs.filter((job) => matches(lastPart(job))),
  );
}

export async function findNamedPull(
  bucket: RemoteBucket,
  root: string,
  { repo, pull }: PullName,
  matches: Matches,
): Promise<FoundRun[]> {
  for (const folder of pullFolders(root, repo, pull)) {
    const runs = await listPullRuns(bucket, folder, matches);
    if (runs) return runs;
  }
  return [];
}

/** The folders of PRs, and of other repos, directly below `pr-logs/pull/` or one of its repos. */
export async function listPullFolders(bucket: RemoteBucket, folder: string) {
  const { folders } = await bucket.list({ prefix: folder, delimiter: "/" });
  const isPull = (name: string) => parsePull(lastPart(name)) !== undefined;
  return {
    pulls: folders.filter(isPull),
    repos: folders.filter((name) => !isPull(name) && lastPart(name) !== "batch"),
  };
}
