import { Link, Outside } from "@/app/components/link";
import { namerOf } from "@/app/components/long-names";
import { Mark } from "@/app/components/marks";
import { CsvLink, Preformatted, Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import type { RunDetail, RunTest } from "@/lib/contracts/runs";
import { formatCount, formatDuration, plural } from "@/lib/base/format";
import { errorPath, runPath, testPath } from "@/lib/contracts/links";

/** Each text can be 32 KiB, so the rest are a click away. */
export const FAILURES_WITH_TEXT = 4;
const LISTED = 100;

interface Props {
  run: RunDetail;
  /** A test that a link points at, which is shown however long the list is. */
  chosen: string | undefined;
}

const firstAndChosen = (tests: RunTest[], chosen: string | undefined) =>
  tests.filter(({ id }, place) => place < LISTED || id === chosen);

function ErrorLine({ run, errorId }: { run: RunDetail; errorId: string | null }) {
  const error = run.errors.find(({ id }) => id === errorId);
  if (!error) return null;
  return (
    <p className="small muted">
      <Link href={errorPath(error.id)}>{error.title}</Link>:{" "}
      {error.otherRuns > 0 ? `seen in ${plural(error.otherRuns, "other run")}` : "seen in no other run"}.{" "}
      {error.issue && <Outside href={error.issue}>Its issue</Outside>}
    </p>
  );
}

export function Failures({ run, chosen }: Props) {
  const { job, buildId, failure } = run;
  const failures = run.tests.filter(({ status }) => status !== "passed");
  const shown = firstAndChosen(failures, chosen);
  const named = namerOf(shown.map(({ name }) => name));
  if (!failure && failures.length === 0) return null;
  return (
    <Section title="What went wrong" aside={failures.length > 0 && <CsvLink path={runPath(job, buildId)} />}>
      {failure && (
        <div className="stack tight ruled">
          <ErrorLine run={run} errorId={failure.errorId} />
          {failure.message && <Preformatted>{failure.message}</Preformatted>}
        </div>
      )}
      {shown.map(({ id, name, status, seconds, errorId, message }) => (
        <article key={id} id={`test-${id}`} className="stack tight ruled">
          <h3 className="plain">
            <Mark name={status === "flaky" ? "flaky" : "failed"} /> <Link href={testPath(id)}>{named(name)}</Link>{" "}
            <span className="small muted">
              {status}
              {seconds !== null && ` after ${formatDuration(seconds)}`}
            </span>
          </h3>
          <ErrorLine run={run} errorId={errorId} />
          {message === null ? (
            <Link className="small" href={`?test=${id}`} scroll={false}>
              Show its text
            </Link>
          ) : (
            message && <Preformatted>{message}</Preformatted>
          )}
        </article>
      ))}
      {failures.length > shown.length && (
        <p className="muted">The CSV file has {formatCount(failures.length - shown.length)} more.</p>
      )}
    </Section>
  );
}

export function PassedTests({ run: { job, buildId, tests }, chosen }: Props) {
  const passed = tests.filter(({ status }) => status === "passed").sort((a, b) => (b.seconds ?? 0) - (a.seconds ?? 0));
  if (passed.length === 0) return null;
  return (
    <details open={passed.some(({ id }) => id === chosen)}>
      <summary className="small">{plural(passed.length, "passed test")}, slowest first</summary>
      <Table
        label="Passed tests"
        compact
        rows={firstAndChosen(passed, chosen)}
        columns={[
          {
            head: "Test",
            kind: "wide",
            cell: ({ id, name }) => (
              <Link id={`test-${id}`} href={testPath(id)}>
                {name || "(no name)"}
              </Link>
            ),
          },
          { head: "Took", kind: "number", cell: ({ seconds }) => seconds !== null && formatDuration(seconds) },
        ]}
      />
      <p className="small muted">
        {passed.length > LISTED && `These are the slowest ${LISTED}. `}Every test:{" "}
        <CsvLink path={runPath(job, buildId)} />
      </p>
    </details>
  );
}
