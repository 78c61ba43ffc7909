import { distinct } from "@/lib/base/collections";
import { Problem } from "@/lib/base/problem";
import { KNOWN_DECKS } from "@/lib/domain/run/prow-path";
import { parseAddress, type GcsAddress } from "./address";
import { findRunsInDirectory } from "./directory";
import { GcsBucket } from "./gcs";
import { findNamedPull, listPullRuns } from "./gcs-finder";
import { googleCredentials } from "./google-credentials";

interface Wishes {
  jobs?: string[];
  private?: boolean;
}

/** A source that keeps following the jobs which an address shows, where the address itself may name one run or PR. */
export async function proposeConfig(typed: string, wishes: Wishes): Promise<Wishes & { url: string; deck?: string }> {
  const address = parseAddress(typed);
  if (address.kind === "directory") {
    if ((await findRunsInDirectory(address.path)).length === 0)
      throw new Problem("source-refused", `No Prow run was found in ${address.path}.`);
    return { url: address.path, jobs: wishes.jobs };
  }
  const { bucket, place, deck = KNOWN_DECKS.get(address.bucket) } = address;
  const jobs = wishes.jobs ?? (place.job ? [place.job] : await jobsOfPull(address, wishes));
  const path = jobs ? place.root : place.path;
  return { url: `gs://${bucket}/${path}`.replace(/\/$/, ""), deck, jobs, private: wishes.private };
}

/** The only address that needs a request: a PR's page does not name its jobs. */
async function jobsOfPull(
  { bucket: name, place, onlyPull }: GcsAddress,
  wishes: Wishes,
): Promise<string[] | undefined> {
  if (!onlyPull && place.pull === undefined) return undefined;
  const bucket = new GcsBucket(name, { authorize: wishes.private ? await googleCredentials() : undefined });
  const runs = await (onlyPull ? findNamedPull(bucket, place.root, onlyPull) : listPullRuns(bucket, `${place.path}/`));
  if (runs.length === 0)
    throw new Problem(
      "source-refused",
      `That PR has no runs in gs://${name}. Give a newer PR, or name the jobs with --jobs.`,
    );
  return distinct(runs.map(({ job }) => job)).sort();
}
