import type { Search } from "@/lib/contracts/explore";
import { changePath, errorPath, jobPath, pullPath, testPath } from "@/lib/contracts/links";
import { Link } from "../components/link";
import { PickableRuns } from "../components/run-table";
import { Section } from "../components/section";

/** A PR is named as org/repo#1. */
export const pathOfPull = (name: string) =>
  pullPath(name.slice(0, name.lastIndexOf("#")), Number(name.slice(name.lastIndexOf("#") + 1)));

export function Matches({ q, pulls, changes, jobs, errors, tests, runs }: Search & { q: string; pulls: string[] }) {
  const isEmpty = [changes, pulls, jobs, errors, tests, runs].every((found) => found.length === 0);
  return (
    <>
      <h1>{!q ? "Search" : isEmpty ? `Nothing matches “${q}”` : `Matches for “${q}”`}</h1>
      {isEmpty && (
        <p>
          Try a few words of an error, part of a test&apos;s or a job&apos;s name, a PR number, a build ID or a Prow
          link.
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
      <Found title="Errors" items={errors} pathOf={errorPath} />
      <Found title="Tests" items={tests} pathOf={testPath} />
    </>
  );
}

function Found({
  title,
  items,
  pathOf,
}: {
  title: string;
  items: { id: string; title: string }[];
  pathOf(id: string): string;
}) {
  return (
    items.length > 0 && (
      <Section title={title}>
        <ul>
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
