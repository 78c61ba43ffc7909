"use client";

import type { JobReport } from "@/lib/contracts/jobs";
import { formatTime } from "@/lib/base/format";
import { runPath } from "@/lib/contracts/links";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";
import { PlainLink } from "./link";

/** A list of jobs holds thousands of these cells, so their runs cross to the browser as one text and not as elements.
 * The job's own page has the same runs for the keyboard. */
export function Strip({ name, runs, stale }: { name: string; runs: string; stale: boolean }) {
  const recent = JSON.parse(runs) as JobReport["recent"];
  return (
    <span className={stale ? "strip stale" : "strip"} aria-hidden>
      {recent.map(({ buildId, at, outcome }) => (
        <PlainLink
          key={buildId}
          className="run"
          data-run={outcome}
          href={runPath(name, buildId)}
          tabIndex={-1}
          title={`${OUTCOME_WORDS[outcome]}, ${formatTime(at)}`}
        />
      ))}
    </span>
  );
}
