"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect, useRef, useTransition } from "react";
import type { Health } from "@/lib/contracts/health";
import { SECOND } from "@/lib/base/time";
import { fetchReport } from "./api-client";
import { HealthNotices, Notice } from "./notices";

type Source = Health["sources"][number];

const isBusy = ({ syncing, lastAttemptAt }: Source) => syncing || lastAttemptAt === null;
const progressOf = (health?: Health) =>
  JSON.stringify(
    health?.sources.map(({ syncing, runsDone, lastSyncAt, lastError }) => [runsDone, lastSyncAt ?? syncing, lastError]),
  );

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

/** Keeps the notices on a server's pages current. */
export function SyncStatus({ initial }: { initial?: Health }) {
  const { data: health, isError } = useHealth(initial);
  useRefreshOn(progressOf(health));
  return (
    <div role="status">
      {isError && <Notice>The server is not answering, so this page may be out of date.</Notice>}
      <HealthNotices health={health} />
    </div>
  );
}
