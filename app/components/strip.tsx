"use client";

import type { JobReport } from "@/lib/contracts/jobs";
import { formatTime } from "@/lib/domain/format";
import { runPath } from "@/lib/domain/links";
import { OUTCOME_WORDS } from "@/lib/domain/run-words";
import { Mark } from "./marks";

/** A list of jobs holds thousands of these marks, so they are plain anchors, and their runs cross to the browser as one
 * text and not as elements. The job's own page has the same runs for the keyboard. */
export function Strip({ name, runs, stale }: { name: string; runs: string; stale: boolean }) {
  return (
    <span className={stale ? "strip stale" : "strip"} aria-hidden>
      {(JSON.parse(runs) as JobReport["recent"]).map(({ buildId, at, outcome }) => (
        <a
          key={buildId}
          href={runPath(name, buildId)}
          tabIndex={-1}
          title={`${OUTCOME_WORDS[outcome]}, ${formatTime(at)}`}
        >
          <Mark name={outcome} />
        </a>
      ))}
    </span>
  );
}
