"use client";

import type { CSSProperties } from "react";
import { formatTime, plural } from "@/lib/base/format";
import { runPath } from "@/lib/contracts/links";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";
import type { JobRows } from "@/lib/reports/board/job-rows";
import { PlainLink } from "../components/link";

/** A board holds thousands of these cells, so they cross to the browser as one text and not as elements. The job's own
 * page has the same runs for the keyboard. */
export function RunLane({ job, cells: text }: { job: string; cells: string }) {
  const cells = JSON.parse(text) as JobRows["rows"][number]["cells"];
  const isSparse = cells.every(({ slot }, index) => slot - (cells[index - 1]?.slot ?? -2) > 1);
  return (
    <span className={isSparse ? "lane sparse" : "lane"} aria-hidden>
      {cells.map(({ slot, passed, failed, at, outcome, buildId }) => {
        const runs = passed + failed;
        const isMixed = passed > 0 && failed > 0;
        const cell = {
          className: "run",
          "data-run": isMixed ? "mixed" : outcome,
          style: { "--slot": slot, "--share": isMixed ? (failed / runs).toFixed(2) : undefined } as CSSProperties,
          title:
            runs > 1
              ? `${failed || passed} of ${plural(runs, "run")} ${outcome}, the last on ${formatTime(at)}`
              : `${OUTCOME_WORDS[outcome]}, ${formatTime(at)}`,
        };
        return buildId ? (
          <PlainLink key={slot} href={runPath(job, buildId)} tabIndex={-1} {...cell} />
        ) : (
          <span key={slot} {...cell} />
        );
      })}
    </span>
  );
}
