"use client";

import type { JobReport } from "@/lib/contracts/jobs";
import { groupBy } from "@/lib/base/collections";
import { formatTime } from "@/lib/base/format";
import { runPath } from "@/lib/contracts/links";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";
import { Shape } from "./marks";

/** From one mark to the next, in the marks' own units. */
const PITCH = 11;

/** A list of jobs holds thousands of these marks, so they are one drawing under empty anchors, and their runs cross to
 * the browser as one text and not as elements. The job's own page has the same runs for the keyboard. */
export function Strip({ name, runs, stale }: { name: string; runs: string; stale: boolean }) {
  const recent = JSON.parse(runs) as JobReport["recent"];
  const placesOf = groupBy(recent.keys(), (place) => recent[place]!.outcome);
  return (
    <span className={stale ? "strip stale" : "strip"} aria-hidden>
      <svg viewBox={`${-PITCH / 2} ${-PITCH / 2} ${recent.length * PITCH} ${PITCH}`}>
        {[...placesOf].map(([outcome, places]) => (
          <Shape key={outcome} name={outcome} repeatAt={places.map((place) => place * PITCH)} />
        ))}
      </svg>
      {recent.map(({ buildId, at, outcome }) => (
        <a
          key={buildId}
          href={runPath(name, buildId)}
          tabIndex={-1}
          title={`${OUTCOME_WORDS[outcome]}, ${formatTime(at)}`}
        />
      ))}
    </span>
  );
}
