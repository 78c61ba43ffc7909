import { sharedBreakageInWords } from "@/app/components/cost-tables";
import { Outside } from "@/app/components/link";
import { scopeOf } from "@/app/components/scope-form";
import { Section, SyntheticTag } from "@/app/components/section";
import { costInWords, HitTable, seenInWords, SightingsDetail } from "@/app/components/sightings";
import { pageOf } from "@/app/shell/page-of";
import { shortPage } from "@/app/shell/paging";
import { subjectRunsQuery } from "@/lib/contracts/errors";
import { plural } from "@/lib/domain/format";
import { errorPath, testPath } from "@/lib/domain/links";
import { getError, listErrorRuns } from "@/lib/reports/errors";

export const metadata = { title: "Error" };

export default pageOf(subjectRunsQuery.extend(shortPage(25)), async (query, view) => {
  const error = await getError(query);
  const { id, title, issue, failures, runs, jobs, firstSeen, lastSeen, sharedBreakage, tests } = error;
  return (
    <>
      <section className="stack">
        <h1>
          {title}
          <SyntheticTag synthetic={error.synthetic} />
        </h1>
        <p className="answer">
          {plural(failures, "failure")} in {plural(runs, "run")} of {plural(jobs.length, "job")},{" "}
          {seenInWords(firstSeen, lastSeen)}. {costInWords(error)}
        </p>
        {sharedBreakage && (
          <p className="flaky">
            {sharedBreakageInWords(sharedBreakage)} Look for something that they share, outside the repo.
          </p>
        )}
        {issue && (
          <p>
            Its issue: <Outside href={issue}>{issue}</Outside>
          </p>
        )}
      </section>
      <SightingsDetail sightings={error} runs={await listErrorRuns(query)} path={errorPath(id)} view={view}>
        <Section title="In which tests">
          <HitTable
            noun="Test"
            rows={tests.map((test) => ({ ...test, title: test.name, href: testPath(test.id, scopeOf(view)) }))}
          />
        </Section>
      </SightingsDetail>
    </>
  );
});
