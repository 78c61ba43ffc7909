import { formatCount, formatDay, plural } from "@/lib/base/format";
import { keyOfSeries } from "@/lib/judge/status/series";
import { longRedInWords, noErrorInWords } from "@/lib/render/words/board-words";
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

export function FailingNow({ home: { failing, shownFailing, strips }, namer, view, asOf }: PartProps) {
  if (failing.length === 0) return null;
  const hidden = failing.length - shownFailing.length;
  const longRed = view.fields.show ? [] : failing.filter((row) => row.longRed && !row.blocking);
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
            <div className="when">
              {row.pulls
                ? `On ${plural(row.pulls, "PR")}`
                : row.streak > 1
                  ? `${formatCount(row.streak)} in a row`
                  : "Latest run"}{" "}
              <p className="small muted">
                {row.streak > 1 ? "since" : "on"} {formatDay(row.since)}
              </p>
            </div>
            <div className="what">
              {error ? <ErrorLink error={error} asOf={asOf} /> : <span className="muted">{noErrorInWords(row)}</span>}
            </div>
            {error && <StateSign state={row.state ?? error.state} fix={error.fix} />}
            {row.kind === "no-result" && <Sign>No result</Sign>}
            {error && <IssueCell error={error} />}
          </li>
        ))}
        {!view.fields.show && hidden > 0 && (
          <li className="more small muted">
            {hidden > longRed.length &&
              `${plural(hidden - longRed.length, "more job is", "more jobs are")} newly red. `}
            {longRed.length > 0 && longRedInWords(longRed.length)}
          </li>
        )}
        {view.fields.show && hidden > 0 && (
          <li className="more">And {formatCount(hidden)} more. Choose a repo or a branch to see them.</li>
        )}
      </ul>
    </Section>
  );
}
