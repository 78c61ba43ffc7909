import { ChartFrame, SIZES } from "@/app/charts/drawing";
import { ChangedSettings } from "@/app/components/last-pass";
import { Link, Outside } from "@/app/components/link";
import { Mark } from "@/app/components/marks";
import { Section } from "@/app/components/section";
import { formatDate, formatTime } from "@/lib/base/format";
import { compareUrl, runPath } from "@/lib/contracts/links";
import type { OnsetReport } from "@/lib/contracts/onset";
import { layOutOnset } from "@/lib/render/chart/onset-layout";
import { chanceInWords, nameOfMerge } from "@/lib/render/words/onset-words";

/** The rest of the suspects are folded away. */
const LISTED = 3;

const Suspects = ({ suspects, label }: Pick<OnsetReport, "suspects"> & { label: string }) => (
  <ol className="suspects" aria-label={label}>
    {suspects.map((suspect) => (
      <li key={suspect.commit}>
        <span className="chance">{chanceInWords(suspect.chance)}</span>
        <div>
          <p>
            <Outside href={suspect.url}>{nameOfMerge(suspect)}</Outside> {suspect.title}{" "}
            <span className="small muted">{formatDate(suspect.at)}</span>
          </p>
          <p className="small muted">{suspect.reasons.join(" ")}</p>
        </div>
      </li>
    ))}
  </ol>
);

function Picture({ lanes, suspects }: OnsetReport) {
  const sizes = SIZES.map(({ name, width }) => ({ name, scene: layOutOnset({ lanes }, width) }));
  return (
    <ChartFrame label="Each branch's merges and runs around the first hit" sizes={sizes}>
      <span>
        <Mark name="passed" /> clean
      </span>
      <span>
        <Mark name="failed" /> had it
      </span>
      {lanes.some(({ merges }) => merges.length > 0) && (
        <span>
          <span className="tick" /> a merge
        </span>
      )}
      {suspects.length > 0 && (
        <span>
          <span className="tick suspect" /> a suspect, or its cherry-pick
        </span>
      )}
    </ChartFrame>
  );
}

/** What started an error: a sentence, the runs and merges that it rests on, and the suspects. */
export function Onset({ onset }: { onset: OnsetReport }) {
  const { kind, headline, summary, isReturn, lastClean, firstHit, suspects, changed } = onset;
  const [from, to] = [lastClean?.commit, firstHit.commit];
  const compare =
    from && to && from !== to && lastClean?.repo === firstHit.repo ? compareUrl(firstHit, from, to) : null;
  const runLink = ({ job, buildId, at }: OnsetReport["firstHit"], text: string) => (
    <Link href={runPath(job, buildId)} title={`${job}, ${formatTime(at)}`}>
      {text}
    </Link>
  );
  return (
    <Section
      id="onset"
      title={isReturn ? "What brought it back" : "What started it"}
      aside={
        <>
          {lastClean && runLink(lastClean, "Last clean run")}
          {runLink(firstHit, "First hit")}
          {compare && <Outside href={compare}>Compare them</Outside>}
        </>
      }
    >
      <p data-onset={kind}>
        <strong>{headline}</strong>
        {summary.slice(headline.length)}
      </p>
      {lastClean && <Picture {...onset} />}
      {suspects.length > 0 && <Suspects label="Suspects" suspects={suspects.slice(0, LISTED)} />}
      {suspects.length > LISTED && (
        <details>
          <summary className="small">{suspects.length - LISTED} more</summary>
          <Suspects label="More suspects" suspects={suspects.slice(LISTED)} />
        </details>
      )}
      {changed.length > 0 && (
        <div className="stack tight">
          <h3>What else changed at its first hit</h3>
          <ChangedSettings changed={changed} />
        </div>
      )}
    </Section>
  );
}
