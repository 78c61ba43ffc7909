import { isPolling } from "@/lib/base/polling";
import type { Health } from "@/lib/contracts/health";
import { NO_RUNS_YET } from "@/lib/render/words/sync-words";
import { Link } from "../components/link";
import { Preformatted } from "../components/section";

export function NothingStored({ sources, complete }: Pick<Health, "sources"> & { complete: boolean }) {
  // A sync that only tries a failed source again is no reason for hope until it has found runs.
  const isArriving =
    !complete ||
    (sources.some(({ configured, lastAttemptAt }) => configured && !lastAttemptAt) && isPolling()) ||
    sources.some(({ syncing, lastError, runsFound, runsDone }) => syncing && (!lastError || runsFound > runsDone));
  if (isArriving) return <h1>The first runs are on their way.</h1>;
  const failed = sources.find(({ configured, lastError }) => configured && lastError);
  return (
    <section className="stack prose nothing-stored">
      <h1>{failed ? `No runs yet: ${failed.url} could not be synced.` : NO_RUNS_YET}</h1>
      <p>
        {failed ? (
          "The sync tries again by itself. Meanwhile, the"
        ) : (
          <>
            Fetch them with <code>flakeproof sync</code>. The
          </>
        )}{" "}
        demo needs no network, and shows every page on an invented project:
      </p>
      <Preformatted>npm run demo -- --port 3001</Preformatted>
      <p>
        To follow your own project, give <code>flakeproof init</code> a link to its GitHub repo, its GitLab project or
        one of its Prow runs. The <Link href="/evidence">calculator</Link> needs no data at all.
      </p>
    </section>
  );
}
