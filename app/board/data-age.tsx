"use client";

import { useSyncExternalStore } from "react";
import { formatDate, formatSpan, formatTime } from "@/lib/base/format";
import { DAY, MINUTE } from "@/lib/base/time";

/** Even a job that runs twice a week has run again by then. */
const OLD = 4 * DAY;

function everyMinute(tick: () => void) {
  const timer = setInterval(tick, MINUTE);
  return () => clearInterval(timer);
}
const thisMinute = () => Date.now() - (Date.now() % MINUTE);

/** By the reader's clock, since a page may be read long after it was made. `madeAt` stands in until scripts run. */
export function DataAge({ newestAt, syncedAt, madeAt }: { newestAt: string; syncedAt?: string; madeAt: number }) {
  const now = useSyncExternalStore(everyMinute, thisMinute, () => madeAt);
  const ageOf = (time: string) => now - Date.parse(time);
  return (
    <span title={formatTime(newestAt)}>
      {ageOf(newestAt) > OLD ? (
        <span className="flaky">
          As of {formatDate(newestAt)}: the newest run is {formatSpan(ageOf(newestAt))} old
        </span>
      ) : (
        `Newest run ${formatSpan(ageOf(newestAt))} ago`
      )}
      {syncedAt && ` · synced ${formatSpan(ageOf(syncedAt))} ago`}
    </span>
  );
}
