import type { ComponentType, ReactNode } from "react";
import { HowSure } from "@/app/comparison/how-sure";
import { Link } from "@/app/components/link";
import { jobNamerOf } from "@/app/components/long-names";
import { Mark } from "@/app/components/marks";
import { plural } from "@/lib/base/format";
import type { ChangeReport } from "@/lib/contracts/changes";
import { errorPath, jobPath, withQuery } from "@/lib/contracts/links";
import type { Timeline } from "@/lib/contracts/timeline";
import { MARKS } from "@/lib/render/chart/marks";
import { answerOf, markOfVerdict } from "@/lib/render/words/answer-words";
import { EARLIER_RULES, hitsInWords } from "@/lib/render/words/overall-words";
import { weightInWords } from "@/lib/render/words/verdict-words";

interface Props {
  change: ChangeReport;
  timeline?: Timeline;
  /** The page names it, so that it loads the scripts of that chart alone. */
  Chart: ComponentType<{ timeline: Timeline }>;
  /** It follows the next step. */
  action?: ReactNode;
  /** More for those who ask how sure it is. */
  evidence?: ReactNode;
}

/** The one answer for a change, with the page's only advice, its counts and its picture. */
export function OverallAnswer({ change, timeline, Chart, action, evidence }: Props) {
  const { overall, comparisons } = change;
  const { headline, detail, caveats, hasCounts } = answerOf(change);
  const mark = markOfVerdict(overall.verdict, overall.headline);
  const named = jobNamerOf(comparisons.map(({ job }) => job));
  const rulesNote = overall.notes.find((note) => note.startsWith(EARLIER_RULES));
  const notes = overall.notes.filter((note) => note !== rulesNote);
  const remarks = [caveats, ...(hasCounts ? [] : notes)].join(" ").trim();
  return (
    <section className="stack" aria-label="The overall verdict">
      <div className="stack tight">
        <p className="lead" data-verdict={overall.verdict}>
          <strong className={MARKS[mark].tone}>
            <Mark name={mark} />
            {headline}
          </strong>
          {detail}
        </p>
        {!hasCounts && (remarks || change.error !== null) && (
          <p className="prose muted">
            {remarks}{" "}
            {change.error !== null && (
              <>
                The error to look for is <ErrorLink {...change} />.
              </>
            )}
          </p>
        )}
        {rulesNote && <p className="prose flaky">{rulesNote}</p>}
        {overall.nextStep && (
          <p className="inline" data-next-step>
            <span>
              <strong>Next:</strong> {overall.nextStep}
            </span>
            {overall.replacedBy && <Link href={errorPath(overall.replacedBy)}>The new error</Link>}
            {action}
          </p>
        )}
      </div>
      {(hasCounts || timeline) && (
        <div id="job" className="card stack">
          {hasCounts && (
            <div className="tally">
              <Tally {...change} />
              {remarks && <p className="muted">{remarks}</p>}
            </div>
          )}
          {timeline && (
            <div>
              <h2 className="small">
                <Link href={jobPath(timeline.job)}>{named(timeline.job)}</Link>
                {comparisons.length > 1 && (
                  <span className="muted plain">, one of {plural(comparisons.length, "job")}</span>
                )}
              </h2>
              <Chart timeline={timeline} />
            </div>
          )}
          <HowSure>
            {hasCounts && <p className="prose">{[weightInWords(overall), ...notes].join(" ")}</p>}
            {evidence}
          </HowSure>
        </div>
      )}
    </section>
  );
}

const ErrorLink = ({ error, errorId, errorTitle }: ChangeReport) => (
  <Link href={errorId ? errorPath(errorId) : withQuery("/search", { q: error })}>“{errorTitle}”</Link>
);

function Tally(change: ChangeReport) {
  const { error } = change;
  const { before, after, jobs, recorded, gap } = change.overall;
  return (
    <div data-tally>
      <p className="small muted">
        {error === null ? (
          "Failed runs"
        ) : (
          <>
            Runs with <ErrorLink {...change} />
          </>
        )}
        {jobs.length > 1 && ` in ${plural(jobs.length, "job")}`}, {gap ? "then and now" : "before and after"}
      </p>
      <p className="figures">
        {hitsInWords(before)}
        {recorded && <span className="small muted"> (recorded)</span>} <span className="muted plain">→</span>{" "}
        {hitsInWords(after)}
      </p>
    </div>
  );
}
