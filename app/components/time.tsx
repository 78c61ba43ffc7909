"use client";

import { useSyncExternalStore } from "react";
import { formatClock, formatDate, formatTime } from "@/lib/base/format";
import { MINUTE, toIso } from "@/lib/base/time";

let zoneNames: Intl.DateTimeFormat | undefined;

/** In the zone of the browser that runs this, with the zone's name. */
export function formatLocalTime(time: string | number): string {
  const date = new Date(time);
  const onTheWall = date.getTime() - date.getTimezoneOffset() * MINUTE;
  zoneNames ??= new Intl.DateTimeFormat(undefined, { timeZoneName: "short" });
  const zone = zoneNames.formatToParts(date).find(({ type }) => type === "timeZoneName")?.value;
  return `${formatDate(onTheWall)}, ${formatClock(onTheWall)} ${zone}`;
}

const neverChanges = () => () => {};

/** The server cannot know the reader's zone, so it writes UTC, which stays on hover. */
export function Time({ at }: { at: string | number }) {
  const shown = useSyncExternalStore(
    neverChanges,
    () => formatLocalTime(at),
    () => formatTime(at),
  );
  return (
    <time dateTime={toIso(new Date(at))} title={formatTime(at)}>
      {shown}
    </time>
  );
}
