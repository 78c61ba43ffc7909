import { scaleUtc } from "d3-scale";
import type { CSSProperties } from "react";
import { groupBy } from "@/lib/base/collections";
import { formatClock, formatCount, formatDay, formatPart, formatShare, plural } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import type { OutageReport } from "@/lib/contracts/board";
import { branchPath, withQuery } from "@/lib/contracts/links";
import { slotAt, SLOTS, type Axis } from "@/lib/domain/board/slots";
import { keyOfSeries } from "@/lib/judge/status/series";
import { outageRowInWords } from "@/lib/render/words/board-row-words";
import { CopyText } from "../components/copy";
import { Link } from "../components/link";
import { Pager, Preformatted, Section } from "../components/section";
import { Sign } from "./error-cells";
import type { PartProps } from "./failing-now";
import { BlockingTag } from "./group-choices";
import { RunLane } from "./run-lane";

/** The slots that an outage's label takes on a phone. */
const LABEL_SLOTS = 18;
const MOST_OUTAGES = 10;

function Ticks({ from, to }: Axis) {
  const ticks = scaleUtc().domain([from, to]).ticks(4).map(Number);
  const isDaily = ticks[1]! - ticks[0]! >= DAY;
  return (
    <div className="ticks small muted" aria-hidden>
      {ticks.map((at) => (
        <span key={at} style={{ left: `${(100 * (at - from)) / (to - from)}%` }}>
          {isDaily || at % DAY === 0 ? formatDay(at) : formatClock(at)}
        </span>
      ))}
    </div>
  );
}

function Bands({ axis, outages }: { axis: Axis; outages: readonly OutageReport[] }) {
  const bands = outages.map(({ from, to, jobs }) => ({
    first: slotAt(axis, Date.parse(from)),
    last: slotAt(axis, Date.parse(to)),
    jobs,
  }));
  return (
    <div className="bands" aria-hidden>
      {bands.map(({ first, last, jobs }, index) => (
        <span key={index} style={{ "--slot": first, "--slots": last + 1 - first } as CSSProperties}>
          {first + LABEL_SLOTS <= (bands[index + 1]?.first ?? Infinity) && (
            <span className="small flaky" data-end={last > SLOTS - LABEL_SLOTS / 2 || undefined}>
              Outage, {plural(jobs.length, "job")}
            </span>
          )}
        </span>
      ))}
    </div>
  );
}

function Outage(outage: OutageReport) {
  const [when, cost] = outageRowInWords(outage);
  const { entry } = outage;
  return (
    <li className="stack tight">
      <p>
        <Sign>Outage</Sign> {when} <span className="muted">{cost}</span>
      </p>
      {entry && (
        <details>
          <summary className="small">Leave it out</summary>
          <div className="stack">
            <p className="small muted">
              Add this to flakeproof.yaml, under <code>outages</code> if that is there already, and put the cause in{" "}
              <code>text</code>.
            </p>
            <Preformatted>{entry}</Preformatted>
            <p>
              <CopyText text={entry} label="Copy the entry" />
            </p>
          </div>
        </details>
      )}
    </li>
  );
}

export function EveryJob({ home: { jobRows, outages, repos }, namer, view }: PartProps) {
  const { axis, rows, nextCursor, total, longStopped } = jobRows;
  const groups = [...groupBy(rows, ({ repo, branch }) => `${repo} ${branch}`)];
  const aside = (
    <>
      {rows.length < total && <span className="muted">{formatPart(rows.length, total)}</span>}
      {longStopped > 0 && (
        <Link href={withQuery("/jobs", { group: view.fields.group })}>
          {formatCount(longStopped)} more stopped running
        </Link>
      )}
    </>
  );
  return (
    <Section id="jobs" title="Every job" aside={aside}>
      <div className="lanes">
        <Bands axis={axis} outages={outages} />
        {groups.map(([key, own]) => {
          const { repo, branch } = own[0]!;
          const place = namer.placeOf({ repo, branch }) || "No branch recorded";
          const query = { repo: repos.length > 1 ? repo : null, group: view.fields.group };
          return (
            <div key={key}>
              <h3 className="small muted">{branch ? <Link href={branchPath(branch, query)}>{place}</Link> : place}</h3>
              <ul aria-label={`Jobs: ${place}`}>
                {own.map((row) => (
                  <li key={keyOfSeries(row)}>
                    <span className="who">
                      {namer.link(row)}
                      <BlockingTag {...row} />
                      {row.kind === "stopped" && <span className="small muted">stopped</span>}
                      {row.kind === "no-result" && <span className="small flaky">no result</span>}
                      {row.movedTo && <span className="small muted">now on {row.movedTo}</span>}
                    </span>
                    <RunLane job={row.job} slots={JSON.stringify(row.slots)} />
                    <span className="rate small muted" title="Runs that passed">
                      {row.passed + row.failed > 0 ? formatShare(row) : "no result"}
                    </span>
                  </li>
                ))}
              </ul>
            </div>
          );
        })}
        <Ticks {...axis} />
      </div>
      <Pager view={view} nextCursor={nextCursor} section="jobs" />
      {outages.length > 0 && (
        <ul id="outages" className="rows outages" aria-label="Outages">
          {outages
            .slice(-MOST_OUTAGES)
            .reverse()
            .map((outage, index) => (
              <Outage key={index} {...outage} />
            ))}
        </ul>
      )}
    </Section>
  );
}
