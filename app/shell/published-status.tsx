"use client";

import { useSyncExternalStore } from "react";
import { formatSpan, plural } from "@/lib/base/format";
import { HOUR, MINUTE } from "@/lib/base/time";
import type { Health } from "@/lib/contracts/health";
import { isReadInBrowser } from "@/lib/contracts/site/files";
import { NO_RUNS } from "@/lib/render/words/sync-words";
import { Time } from "../components/time";
import { usePagePath, useStaticQuery } from "./navigation";
import { HealthNotices, Notice } from "./notices";

interface Props {
  health?: Health;
  publishedAt: number;
  newestRunAt: number | null;
  staleHours: number;
}

function everyMinute(onChange: () => void) {
  const timer = setInterval(onChange, MINUTE);
  return () => clearInterval(timer);
}

/** The reader's clock to the minute, or null until scripts have loaded. */
const useClock = () =>
  useSyncExternalStore(
    everyMinute,
    () => Math.ceil(Date.now() / MINUTE) * MINUTE,
    () => null,
  );

function Ago({ at, now }: { at: number; now: number | null }) {
  // A clock that is behind would put the moment in the future.
  if (now === null || now < at) return <Time at={at} />;
  const minutes = Math.max(1, Math.floor((now - at) / MINUTE));
  const span = minutes < 120 ? plural(minutes, "minute") : formatSpan(now - at);
  return <time dateTime={new Date(at).toISOString()}>{span} ago</time>;
}

/** Says on every page of a static site how old it is. Only the reader's clock can tell that publishing has stopped. */
export function PublishedStatus({ health, publishedAt, newestRunAt, staleHours }: Props) {
  const [now, query, here] = [useClock(), useStaticQuery(), usePagePath()];
  const hasStopped = now !== null && now - publishedAt > staleHours * HOUR;
  const ignoresQuery = !isReadInBrowser(here) && ["asOf", "frozen", "at", "from", "to"].some((key) => query?.has(key));
  return (
    <div role="status">
      <Notice quiet={!hasStopped}>
        {hasStopped && <strong>Publishing seems to have stopped. </strong>}
        Published <Ago at={publishedAt} now={now} />.{" "}
        {newestRunAt === null ? (
          NO_RUNS
        ) : (
          <>
            The newest run started <Ago at={newestRunAt} now={now} />.
          </>
        )}
        {hasStopped && " Later runs are missing, so check the job that publishes this site."}
      </Notice>
      {ignoresQuery && (
        <Notice>
          <strong>These are the latest figures.</strong> The link asks for other dates, which only a server can show.
        </Notice>
      )}
      <HealthNotices health={health} />
    </div>
  );
}
