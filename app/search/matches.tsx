import { formatDate, plural } from "@/lib/base/format";
import type { Search } from "@/lib/contracts/explore";
import { changePath, errorPath, jobPath, pullPath, runPath, testPath } from "@/lib/contracts/links";
import { isPaste } from "@/lib/domain/failure/matching";
import { seenInWords } from "@/lib/render/words/cost-words";
import { IS_SUSPECT, searchedSinceInWords, searchInWords } from "@/lib/render/words/search-words";
import { Link } from "../components/link";
import { PickableRuns } from "../components/run-table";
import { IncompleteNote, Preformatted, Section } from "../components/section";

const JOBS_LISTED = 4;

type SetOptional<Type, Key extends keyof Type> = Omit<Type, Key> & Partial<Type>;
type Titled = { id: string; title: string };
/** A static site holds no failure to quote. */
type FoundError = SetOptional<Search["errors"][number], "match" | "failure">;
export type Findings = SetOptional<Omit<Search, "errors">, "searchedSince" | "complete"> & {
  errors: FoundError[];
  pulls: string[];
};

/** A PR is named as org/repo#1. */
export const pathOfPull = (name: string) =>
  pullPath(name.slice(0, name.lastIndexOf("#")), Number(name.slice(name.lastIndexOf("#") + 1)));

export function Matches({ q, complete = true, ...findings }: Findings & { q: string }) {
  const { pulls, changes, jobs, errors, tests, runs, searchedSince } = findings;
  const isEmpty = [changes, pulls, jobs, errors, tests, runs].every((found) => found.length === 0);
  return (
    <>
      <h1>{searchInWords(q, errors[0]?.match, isEmpty, searchedSince)}</h1>
      {searchedSince && <p>{searchedSinceInWords(searchedSince)}</p>}
      <IncompleteNote complete={complete} />
      {isEmpty && (
        <p className="muted">
          Try a few words of an error in any order, part of a test&apos;s or a job&apos;s name, a PR number, a build ID
          or a Prow link.
        </p>
      )}
      <Found title="Watched changes" items={changes} pathOf={changePath} />
      <Found title="Pull requests" items={pulls.map((id) => ({ id, title: id }))} pathOf={pathOfPull} />
      {runs.length > 0 && (
        <Section title="Runs">
          <PickableRuns runs={runs} withJob empty="" />
        </Section>
      )}
      <Found title="Jobs" items={jobs.map((id) => ({ id, title: id }))} pathOf={jobPath} />
      {errors.length > 0 && (
        <Section title="Errors">
          <ul className="rows" aria-label="Errors">
            {errors.map((error) => (
              <ErrorRow key={error.id} {...error} />
            ))}
          </ul>
        </Section>
      )}
      <Found title="Tests" items={tests} pathOf={testPath} />
      {isPaste(q) && (
        <details>
          <summary className="small">The text that was searched for</summary>
          <Preformatted>{q}</Preformatted>
        </details>
      )}
    </>
  );
}

function ErrorRow({ id, title, jobs, runs, firstSeen, lastSeen, failure, match }: FoundError) {
  return (
    <li className="stack tight">
      <Link href={errorPath(id)}>{title}</Link>
      {match === "suspect" && <p className="small">{IS_SUSPECT}</p>}
      {firstSeen && lastSeen && (
        <p className="small muted">
          {plural(runs, "run")}, {seenInWords(firstSeen, lastSeen)}, in{" "}
          {jobs.slice(0, JOBS_LISTED).map((job, index) => (
            <span key={job}>
              {index > 0 && ", "}
              <Link href={jobPath(job)}>{job}</Link>
            </span>
          ))}
          {jobs.length > JOBS_LISTED && ` and ${plural(jobs.length - JOBS_LISTED, "more job")}`}
        </p>
      )}
      {failure?.excerpt && !failure.excerpt.includes(title) && (
        <p className="small">
          <Link href={runPath(failure.job, failure.buildId)}>{formatDate(failure.at)}</Link>:{" "}
          <code>{failure.excerpt}</code>
        </p>
      )}
    </li>
  );
}

function Found({ title, items, pathOf }: { title: string; items: Titled[]; pathOf(id: string): string }) {
  return (
    items.length > 0 && (
      <Section title={title}>
        <ul className="rows">
          {items.map((item) => (
            <li key={item.id}>
              <Link href={pathOf(item.id)}>{item.title || "(no name)"}</Link>
            </li>
          ))}
        </ul>
      </Section>
    )
  );
}
