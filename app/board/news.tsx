import type { ReactNode } from "react";
import { groupBy } from "@/lib/base/collections";
import { formatCount, formatDay, plural } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import type { Board } from "@/lib/contracts/board";
import type { ErrorReport } from "@/lib/contracts/errors";
import { testPath } from "@/lib/contracts/links";
import { keyOfSeries } from "@/lib/judge/status/series";
import { newsOfErrorInWords, stoppedTogetherInWords, streakEndInWords } from "@/lib/render/words/board-row-words";
import { rowsByIssue } from "@/lib/render/words/issue-rows";
import { Link } from "../components/link";
import { Section } from "../components/section";
import { ErrorLink, IssueCell, SameIssue, Sign, StateSign } from "./error-cells";
import type { PartProps } from "./failing-now";

const OUTAGE_IS_NEWS = 7 * DAY;
/** Of each kind of news, so many show at first, and so many at most. */
const [FIRST, MOST] = [3, 25];

function Row({ sign, note, last, children }: { sign: ReactNode; note: string; last?: ReactNode; children: ReactNode }) {
  return (
    <li>
      {sign}
      <div className="what">{children}</div>
      <p className="when small muted">{note}</p>
      {last}
    </li>
  );
}

export function News({ home, namer }: PartProps) {
  const { newestAt } = home;
  const errorRow = (error: Board["newErrors"][number] & { sameIssue: ErrorReport[] }) => (
    <Row
      key={error.id}
      sign={<StateSign {...error} />}
      note={newsOfErrorInWords(error)}
      last={<IssueCell error={error} />}
    >
      <ErrorLink error={error} />
      {error.onset && <p className="small muted">{error.onset.text}</p>}
      <SameIssue {...error} />
    </Row>
  );
  const outages = home.outages
    .filter(({ to }) => Date.parse(to) > Date.parse(newestAt!) - OUTAGE_IS_NEWS)
    .reverse()
    .map(({ from, text, jobs }) => (
      <Row
        key={`${from} ${text}`}
        sign={<Sign>Outage</Sign>}
        note={`${plural(jobs.length, "job")}, on ${formatDay(from)}`}
      >
        <a className="error-title" href="#outages">
          {text}
        </a>
      </Row>
    ));
  const stopped = [...groupBy(home.stoppedTests, ({ job, since }) => `${since} ${job}`)].map(([key, tests]) => {
    const { job, id, name, since } = tests[0]!;
    return (
      <Row key={key} sign={<Sign>Not running</Sign>} note={stoppedTogetherInWords(tests.length, since)}>
        <Link className="error-title" href={testPath(id, { job })} title={name}>
          {name}
        </Link>
        <p className="small muted">no longer runs in {namer.linkByName(job)}</p>
      </Row>
    );
  });
  const endRow = (sign: ReactNode, row: Board["recovered"][number]) => (
    <Row key={keyOfSeries(row)} sign={sign} note={streakEndInWords(row)}>
      {namer.link(row)} <span className="small muted">{namer.placeOf(row)}</span>
    </Row>
  );
  const recovered = home.recovered.map((row) => endRow(<Sign isGood>Recovered</Sign>, row));
  const silent = home.stopped.map((row) => endRow(<Sign>Stopped</Sign>, row));

  const kinds = [
    outages,
    rowsByIssue(home.newErrors).map(errorRow),
    rowsByIssue(home.returned).map(errorRow),
    silent,
    stopped,
    recovered,
  ];
  const [first, rest] = [
    kinds.flatMap((rows) => rows.slice(0, FIRST)),
    kinds.flatMap((rows) => rows.slice(FIRST, MOST)),
  ];
  const leftOut = kinds.flat().length - first.length - rest.length;
  if (first.length === 0) return null;
  return (
    <Section title="What changed">
      <div className="rows news">
        <ul className="rows board-rows news-rows" aria-label="What changed">
          {first}
        </ul>
        {rest.length > 0 && (
          <details>
            <summary className="small">{formatCount(rest.length)} more</summary>
            <ul className="rows board-rows news-rows">
              {rest}
              {leftOut > 0 && <li className="more">There are more still. Choose a repo or a branch to see them.</li>}
            </ul>
          </details>
        )}
      </div>
    </Section>
  );
}
