"use client";

import { useSyncExternalStore } from "react";
import { formatTime } from "@/lib/base/format";
import { DAY, MINUTE } from "@/lib/base/time";
import { newestRunInWords, syncedInWords } from "@/lib/render/words/sync-words";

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
  const isOld = ageOf(newestAt) > OLD;
  return (
    <span title={formatTime(newestAt)}>
      <span className={isOld ? "flaky" : undefined}>{newestRunInWords(newestAt, ageOf(newestAt), isOld)}</span>
      {syncedAt && ` · ${syncedInWords(ageOf(syncedAt))}`}
    </span>
  );
}
