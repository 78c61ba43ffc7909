import { formatCount, formatDay, plural } from "@/lib/base/format";
import { keyOfSeries } from "@/lib/judge/standing/series";
import type { Home } from "@/lib/reports/board/home";
import { Link } from "../components/link";
import { Section } from "../components/section";
import { Strip } from "../components/strip";
import type { View } from "../shell/page-of";
import { ErrorLink, IssueCell, Sign, StateSign } from "./error-cells";
import type { Namer } from "./job-names";

export interface PartProps {
  home: Home;
  namer: Namer;
  view: View;
  asOf: number | undefined;
}

export function FailingNow({ home: { failing, shownFailing, strips, github }, namer, view, asOf }: PartProps) {
  if (failing.length === 0) return null;
  const hidden = failing.length - shownFailing.length;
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
              <p className="small muted">{namer.placeOf(row)}</p>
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
              {error ? (
                <ErrorLink error={error} asOf={asOf} />
              ) : (
                <span className="muted">
                  {row.kind === "no-result" ? "Its runs neither pass nor fail" : "No error was recorded"}
                </span>
              )}
              {row.errorIds.length > 1 && (
                <p className="small muted">and {plural(row.errorIds.length - 1, "other error")}</p>
              )}
            </div>
            {error && <StateSign state={row.state ?? error.state} fix={error.fix} />}
            {row.kind === "no-result" && <Sign>No result</Sign>}
            {error && <IssueCell error={error} github={github} />}
          </li>
        ))}
        {view.fields.show && hidden > 0 && (
          <li className="more">And {formatCount(hidden)} more. Choose a repo or a branch to see them.</li>
        )}
      </ul>
    </Section>
  );
}
