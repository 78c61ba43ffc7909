import { redirect } from "next/navigation";
import { searchQuery } from "@/lib/contracts/explore";
import { distinct } from "@/lib/base/collections";
import { changePath, errorPath, jobPath, pullPath, testPath } from "@/lib/contracts/links";
import { nameOfPull } from "@/lib/domain/run/pull";
import { search } from "@/lib/reports/failure/search";
import { Link } from "../components/link";
import { PickableRuns } from "../components/run-table";
import { Section } from "../components/section";
import { pageOf } from "../shell/page-of";

export const metadata = { title: "Search" };

export default pageOf(searchQuery.partial(), async (context, { q = "" }) => {
  const { page, changes, jobs, errors, tests, runs } = await search(context, { q });
  if (page) redirect(page);
  const pulls = distinct(
    runs.flatMap(({ repo, pull, buildId }) => (repo && pull && buildId !== q ? nameOfPull({ repo, pull }) : [])),
  );
  const pathOfPull = (id: string) =>
    pullPath(id.slice(0, id.lastIndexOf("#")), Number(id.slice(id.lastIndexOf("#") + 1)));
  if (pulls.length === 1 && runs.every(({ buildId }) => buildId !== q)) redirect(pathOfPull(pulls[0]!));
  const isEmpty = changes.length + jobs.length + errors.length + tests.length + runs.length === 0;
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
});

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
