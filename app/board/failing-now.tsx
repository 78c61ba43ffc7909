import { formatCount } from "@/lib/base/format";
import type { FailingJob } from "@/lib/contracts/board";
import { keyOfSeries } from "@/lib/judge/status/series";
import { countJobs } from "@/lib/judge/status/status";
import { foldedInWords, streakInWords } from "@/lib/render/words/board-row-words";
import { noErrorInWords } from "@/lib/render/words/board-words";
import type { Home } from "@/lib/reports/board/home";
import { Link } from "../components/link";
import { Section } from "../components/section";
import { Strip } from "../components/strip";
import type { View } from "../shell/view";
import { ErrorLink, IssueCell, Sign, StateSign } from "./error-cells";
import { BlockingTag } from "./group-choices";
import type { Namer } from "./job-names";

export interface PartProps {
  home: Home;
  namer: Namer;
  view: View;
  asOf: number | undefined;
}

function Streak(row: FailingJob) {
  const [count, date] = streakInWords(row);
  return (
    <div className="when">
      {count} <p className="small muted">{date}</p>
    </div>
  );
}

export function FailingNow({ home: { failing, shownFailing, strips }, namer, view }: PartProps) {
  if (failing.length === 0) return null;
  const hidden = failing.length - shownFailing.length;
  const longRed = failing.filter((row) => row.longRed && !row.blocking);
  const shownJobs = new Set(shownFailing.map(({ job }) => job));
  const newlyRed = failing.filter((row) => !row.longRed && !shownJobs.has(row.job));
  const folded = !view.fields.show && foldedInWords(countJobs(newlyRed), countJobs(longRed));
  const aside = view.fields.show ? (
    <Link href={view.href({ show: null })}>Show fewer</Link>
  ) : (
    hidden > 0 && <Link href={view.href({ show: "failing" })}>Show all {formatCount(failing.length)}</Link>
  );
  return (
    <Section title="Failing now" aside={aside}>
      <ul className="rows board-rows failing-rows" aria-label="Failing now">
        {shownFailing.map(({ error, ...row }) => (
          <li key={keyOfSeries(row)}>
            <div className="who">
              {namer.link(row)}
              <p className="small muted">
                <BlockingTag {...row} /> {namer.placeOf(row)} {row.longRed && "Long red"}
              </p>
            </div>
            <Strip name={row.job} runs={JSON.stringify(strips.get(keyOfSeries(row)) ?? [])} stale={false} />
            <Streak {...row} />
            <div className="what">
              {error ? <ErrorLink error={error} /> : <span className="muted">{noErrorInWords(row)}</span>}
            </div>
            {error && <StateSign state={row.state ?? error.state} fix={error.fix} />}
            {row.kind === "no-result" && <Sign>No result</Sign>}
            {error && <IssueCell error={error} />}
          </li>
        ))}
        {folded && <li className="more small muted">{folded}</li>}
        {view.fields.show && hidden > 0 && (
          <li className="more">And {formatCount(hidden)} more. Choose a repo or a branch to see them.</li>
        )}
      </ul>
    </Section>
  );
}
