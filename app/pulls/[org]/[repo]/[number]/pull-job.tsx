import type { ReactNode } from "react";
import { CopyCode } from "@/app/components/copy";
import { Link, Outside, PlainLink } from "@/app/components/link";
import { OutcomeStatus } from "@/app/components/marks";
import { CommitLink, logsInWords } from "@/app/components/run-table";
import { Facts } from "@/app/components/section";
import { Table } from "@/app/components/table";
import { Time } from "@/app/components/time";
import { distinct } from "@/lib/base/collections";
import { formatTime, plural } from "@/lib/base/format";
import { toIso } from "@/lib/base/time";
import { errorPath, jobPath, runPath } from "@/lib/contracts/links";
import type { PullAttempt, PullJob, PullResult } from "@/lib/contracts/pulls";
import { LATELY } from "@/lib/domain/pull/streak";
import { CAUSE_WORDS, elsewhereInWords } from "@/lib/render/words/blame-words";
import { legInWords } from "@/lib/render/words/leg-words";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";

type Diagnosis = NonNullable<PullAttempt["diagnosis"]>;

const STRIP = 20;

/** One job on a PR: what to do about each result that stands and why, then every attempt. */
export function PullJobPanel({ name, verdictPath, ...pullJob }: PullJob & { name: ReactNode; verdictPath: string }) {
  const { job, required, results, attempts } = pullJob;
  const shown = results.filter(({ advice, current, run }) => advice !== "none" || (current && run.diagnosis));
  const revisions = distinct(attempts.flatMap(({ head }) => head ?? [])).length;
  return (
    <article className="pull-job" aria-label={job}>
      <div className="stack tight">
        <h3>
          <Link href={jobPath(job)}>{name}</Link>{" "}
          {required !== null && <span className="small muted plain">{required ? "required" : "optional"}</span>}
        </h3>
        <span className="strip" aria-hidden>
          {attempts
            .slice(0, STRIP)
            .reverse()
            .map(({ buildId, outcome, at }) => (
              <PlainLink
                key={buildId}
                className="run"
                data-run={outcome}
                href={runPath(job, buildId)}
                tabIndex={-1}
                title={`${OUTCOME_WORDS[outcome]}, ${formatTime(at)}`}
              />
            ))}
        </span>
      </div>
      <div className="stack tight">
        {shown.map((result) => (
          <Result key={result.run.buildId} {...result} />
        ))}
        <details>
          <summary className="small">
            {shown.length === 0 && `${results[0]!.adviceText} `}
            {plural(attempts.length, "attempt")}
            {revisions > 0 && ` on ${plural(revisions, "revision")}`}
          </summary>
          <Attempts job={job} attempts={attempts} />
          <Link className="small" href={verdictPath}>
            Before and after this PR
          </Link>
        </details>
      </div>
    </article>
  );
}

function Result({ current, advice, adviceText, run, rerunCommand }: PullResult) {
  // What failed on an older revision may be mended by now, so it stays among the attempts.
  const diagnosis = current && run.diagnosis;
  return (
    <Facts
      facts={{
        Variant: legInWords(run),
        Cause: diagnosis && <Cause {...diagnosis} />,
        Error: diagnosis && diagnosis.errors.length > 0 && <Errors {...diagnosis} at={run.at} />,
        Next: advice !== "none" && (
          <span className="inline">
            <strong>{adviceText}</strong>
            {rerunCommand && advice === "rerun" && <CopyCode text={rerunCommand} />}
            {run.url && advice === "look" && <Outside href={run.url}>{logsInWords(run)}</Outside>}
          </span>
        ),
      }}
    />
  );
}

const Cause = ({ cause, evidence }: Diagnosis) => (
  <span data-cause={cause}>
    <strong>{CAUSE_WORDS[cause]}.</strong> {evidence}
  </span>
);

function Errors({ errors, moreErrors, at }: Diagnosis & { at: string }) {
  const lately = { from: toIso(Math.max(0, Date.parse(at) - LATELY)), to: toIso(Date.parse(at) + LATELY) };
  const isMixed = errors.some(({ cause }) => cause !== errors[0]!.cause);
  return (
    <>
      {errors.map(({ id, title, cause, evidence, elsewhere, issue }) => (
        <p key={id}>
          <Link href={errorPath(id, lately)}>{title}</Link>{" "}
          <span className="small muted">
            {isMixed && <strong title={evidence}>{CAUSE_WORDS[cause]}, </strong>}
            {elsewhereInWords(elsewhere)}
            {issue && (
              <>
                , <Outside href={issue}>its issue</Outside>
              </>
            )}
          </span>
        </p>
      ))}
      {moreErrors > 0 && <p className="small muted">And {plural(moreErrors, "more error")}.</p>}
    </>
  );
}

function Attempts({ job, attempts }: Pick<PullJob, "job" | "attempts">) {
  const describe = (run: PullAttempt) => (
    <>
      <p>
        <OutcomeStatus {...run} />{" "}
        <Link href={runPath(job, run.buildId)}>
          <Time at={run.at} />
        </Link>{" "}
        <span className="small muted">{legInWords(run)}</span>
      </p>
      {run.diagnosis && (
        <>
          <Cause {...run.diagnosis} />
          <Errors {...run.diagnosis} at={run.at} />
        </>
      )}
    </>
  );
  return (
    <Table<PullAttempt>
      label={`Attempts of ${job}`}
      compact
      rows={attempts}
      columns={[
        attempts.some(({ head }) => head) && {
          head: "Revision",
          cell: (run) => <CommitLink run={run} commit={run.head} />,
        },
        { head: "Attempt, newest first", kind: "wide", cell: describe },
        attempts.some(({ url }) => url) && {
          head: "Logs",
          kind: "number",
          cell: (run) => run.url && <Outside href={run.url}>{logsInWords(run)}</Outside>,
        },
      ]}
    />
  );
}
