"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect, useRef, useTransition, type ReactNode } from "react";
import type { Health } from "@/lib/contracts/health";
import { formatCount } from "@/lib/base/format";
import { SECOND } from "@/lib/base/time";
import { Time } from "../components/time";
import { fetchReport } from "./api-client";

type Source = Health["sources"][number];

const isBusy = ({ syncing, lastAttemptAt }: Source) => syncing || lastAttemptAt === null;
const progressOf = (health?: Health) =>
  JSON.stringify(health?.sources.map(({ runsDone, lastSyncAt, lastError }) => [runsDone, lastSyncAt, lastError]));

function useHealth(initialData?: Health) {
  return useQuery({
    queryKey: ["health"],
    queryFn: ({ signal }) => fetchReport<"/health">("/health", signal),
    initialData,
    staleTime: SECOND,
    refetchInterval: ({ state }) => (state.data?.sources.some(isBusy) ? 2 : 20) * SECOND,
  });
}

/** Renders the page again, in place, whenever a sync has moved on. */
function useRefreshOn(progress: string) {
  const [router, client] = [useRouter(), useQueryClient()];
  const [isRefreshing, startRefresh] = useTransition();
  const shown = useRef(progress);
  useEffect(() => {
    if (isRefreshing || shown.current === progress) return;
    shown.current = progress;
    startRefresh(() => router.refresh());
    void client.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "health" });
  }, [progress, isRefreshing, router, client]);
}

/** Says on every page when its data is invented, still arriving, or not to be had. */
export function SyncStatus({ initial }: { initial?: Health }) {
  const { data: health, isError } = useHealth(initial);
  useRefreshOn(progressOf(health));
  return (
    <div role="status">
      {health?.synthetic && (
        <Notice>
          <strong id="all-synthetic">Synthetic data.</strong> Every run here is invented.
        </Notice>
      )}
      {isError && <Notice>The server is not answering, so this page may be out of date.</Notice>}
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
    </div>
  );
}

function SourceNotice({ url, configured, syncing, runsDone, runsFound, lastSyncAt, lastError }: Source) {
  if (syncing && (runsFound > runsDone || !(lastSyncAt || lastError))) {
    // A routine sync is over too soon to be worth moving the page for.
    if (lastSyncAt && runsFound < 200) return null;
    return (
      <Notice quiet>
        <progress aria-label="Sync progress" value={runsFound > 0 ? runsDone : undefined} max={runsFound || 1} />{" "}
        Syncing {url}:{" "}
        {runsFound > 0 ? `${formatCount(runsDone)} of ${formatCount(runsFound)} runs` : "listing its runs"}. Pages fill
        in as they arrive.
      </Notice>
    );
  }
  if (!configured || !lastError) return null;
  return (
    <Notice>
      <strong>The last sync failed.</strong> {lastError}{" "}
      {lastSyncAt ? (
        <>
          The last complete one was on <Time at={lastSyncAt} />.
        </>
      ) : (
        <>
          To look around without it, run <code>npm run demo</code>.
        </>
      )}
    </Notice>
  );
}

function Notice({ quiet, children }: { quiet?: boolean; children: ReactNode }) {
  return (
    <div className={quiet ? "notice quiet" : "notice"}>
      <p className="page-width">{children}</p>
    </div>
  );
}
