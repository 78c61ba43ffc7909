import type { ReactNode } from "react";
import type { Health } from "@/lib/contracts/health";
import { isStatic } from "@/lib/contracts/site/site";
import { LAST_COMPLETE_SYNC, syncingInWords } from "@/lib/render/words/sync-words";
import { Time } from "../components/time";

type Source = Health["sources"][number];

/** Says when the data is invented, still arriving, or not to be had. */
export function HealthNotices({ health }: { health?: Health }) {
  return (
    <>
      {health?.synthetic && (
        <Notice>
          <strong id="all-synthetic">Synthetic data.</strong> Every run here is invented.
        </Notice>
      )}
      {health?.databaseError && (
        <Notice>
          <strong>New runs cannot be stored.</strong> {health.databaseError}
        </Notice>
      )}
      {health?.configError && (
        <Notice>
          <strong>The config has a mistake, so its last good version is in use.</strong> {health.configError}
        </Notice>
      )}
      {health?.sources.map((source) => (
        <SourceNotice key={source.url} {...source} />
      ))}
    </>
  );
}

function SourceNotice(source: Source) {
  const { url, configured, syncing, silentSince, runsDone, runsFound, lastSyncAt, lastError } = source;
  if (silentSince)
    return (
      <Notice>
        <strong>{url} is slow.</strong> No request has been answered since <Time at={silentSince} />. The sync is still
        trying.
      </Notice>
    );
  if (syncing && (runsFound > runsDone || !(lastSyncAt || lastError))) {
    // A routine sync is over too soon to be worth moving the page for.
    if (lastSyncAt && runsFound < 200) return null;
    return (
      <Notice quiet>
        <progress aria-label="Sync progress" value={runsFound > 0 ? runsDone : undefined} max={runsFound || 1} />{" "}
        {syncingInWords(source, isStatic())}
      </Notice>
    );
  }
  if (!configured || !lastError) return null;
  return (
    <Notice>
      <strong>The last sync failed.</strong> {lastError} <code>flakeproof doctor</code> says what to mend.{" "}
      {lastSyncAt ? (
        <>
          {LAST_COMPLETE_SYNC} <Time at={lastSyncAt} />.
        </>
      ) : isStatic() ? null : (
        <>
          To look around without it, run <code>npm run demo</code>.
        </>
      )}
    </Notice>
  );
}

export function Notice({ quiet, children }: { quiet?: boolean; children: ReactNode }) {
  return (
    <div className={quiet ? "notice quiet" : "notice"}>
      <p className="page-width">{children}</p>
    </div>
  );
}
