import { Link, Outside } from "@/app/components/link";
import { namerOf } from "@/app/components/long-names";
import { Mark } from "@/app/components/marks";
import { CsvLink, Preformatted, Section } from "@/app/components/section";
import { groupBy } from "@/lib/base/collections";
import { formatCount, formatDuration, plural } from "@/lib/base/format";
import { errorPath, runPath, testPath, withQuery } from "@/lib/contracts/links";
import type { RunDetail } from "@/lib/contracts/run-detail";
import type { RunTest } from "@/lib/contracts/runs";
import { isStatic } from "@/lib/contracts/site/site";
import { errorInRunInWords, ROOT_SIGN_WORDS } from "@/lib/render/words/run-words";
import { PublishedText } from "./published-text";

/** Each text can be 32 KiB, so only the first errors show one, and the rest are a click away. */
export const ERRORS_WITH_TEXT = 4;
const ERRORS_LISTED = 50;
const TESTS_LISTED = 20;
const TESTS_UNFOLDED = 5;

interface Props {
  run: RunDetail;
  /** A test that a link points at, which is shown however long the list is. */
  chosen: string | undefined;
}

export function RunErrors({ run, chosen }: Props) {
  const failures = run.tests.filter(({ status }) => status !== "passed");
  const testsOf = groupBy(failures, ({ errorId }) => errorId);
  const shown = run.errors.filter(
    ({ id }, place) => place < ERRORS_LISTED || testsOf.get(id)?.some((test) => test.id === chosen),
  );
  if (shown.length === 0) return null;
  return (
    <Section title="What went wrong" aside={failures.length > 0 && <CsvLink path={runPath(run.job, run.buildId)} />}>
      <div className="rows">
        {shown.map((error) => (
          <RunError key={error.id} run={run} chosen={chosen} error={error} tests={testsOf.get(error.id) ?? []} />
        ))}
      </div>
      {run.errors.length > shown.length && (
        <p className="muted">The CSV file has the tests of {plural(run.errors.length - shown.length, "more error")}.</p>
      )}
    </Section>
  );
}

function RunError({ run, chosen, error, tests }: Props & { error: RunDetail["errors"][number]; tests: RunTest[] }) {
  const { id, title, rootSign, failed, issue } = error;
  const outside =
    run.failure?.errorId === id
      ? { ...run.failure, flaky: false }
      : run.otherFailures.find(({ errorId }) => errorId === id);
  const shown = tests.filter((test, place) => place < TESTS_LISTED || test.id === chosen);
  const named = namerOf(shown.map(({ name }) => name));
  const items = shown.map((test, place) => (
    <FailedTest key={place} run={run} test={test}>
      {named(test.name)}
    </FailedTest>
  ));
  return (
    <article className="stack tight">
      <h3>
        <Mark name={outside?.flaky === false || failed > 0 ? "failed" : "flaky"} />{" "}
        <Link href={errorPath(id)}>{title}</Link>
      </h3>
      <p className="small">
        {rootSign && <strong>Likeliest root: {ROOT_SIGN_WORDS[rootSign]}. </strong>}
        <span className="muted">{errorInRunInWords(error)} </span>
        {issue && <Outside href={issue}>Its issue</Outside>}
      </p>
      {outside?.message && <Preformatted>{outside.message}</Preformatted>}
      {items.slice(0, TESTS_UNFOLDED)}
      {items.length > TESTS_UNFOLDED && (
        <details open={shown.slice(TESTS_UNFOLDED).some((test) => test.id === chosen)}>
          <summary className="small">{plural(tests.length - TESTS_UNFOLDED, "more test")} with this error</summary>
          <div className="stack tight">
            {items.slice(TESTS_UNFOLDED)}
            {tests.length > shown.length && (
              <p className="small muted">The CSV file has the other {formatCount(tests.length - shown.length)}.</p>
            )}
          </div>
        </details>
      )}
    </article>
  );
}

function FailedTest({ run, test, children }: { run: RunDetail; test: RunTest; children: React.ReactNode }) {
  const { id, suite, status, seconds, message, source, sourceUrl } = test;
  const results = run.tests.filter((other) => other.id === id);
  const passedIn = results.flatMap((other) => (other.status === "passed" ? other.suite : []));
  return (
    <div id={test === results[0] ? `test-${id}` : undefined} className="stack tight">
      <p>
        <Link href={testPath(id)}>{children}</Link>{" "}
        <span className="small muted">
          {status}
          {results.length > 1 && suite && ` in ${suite}`}
          {seconds !== null && ` after ${formatDuration(seconds)}`}
          {source && (
            <>
              {" "}
              at <Outside href={sourceUrl}>{sourceUrl ? source : source.split("/").slice(-2).join("/")}</Outside>
            </>
          )}
          {passedIn.length > 0 && `, and passed in ${passedIn.slice(0, TESTS_UNFOLDED).join(", ")}`}.{" "}
          {message === null && !isStatic() && (
            <Link href={withQuery(runPath(run.job, run.buildId), { test: id })} scroll={false}>
              Show its text
            </Link>
          )}
        </span>
      </p>
      {message && <Preformatted>{message}</Preformatted>}
      {message === null && isStatic() && (
        <PublishedText runPath={runPath(run.job, run.buildId)} id={id} suite={suite} />
      )}
    </div>
  );
}
