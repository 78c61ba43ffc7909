import { KINDS } from "@/app/components/cost-tables";
import { Link } from "@/app/components/link";
import { Mark } from "@/app/components/marks";
import { AsOfNote } from "@/app/components/page-head";
import { scopeOf } from "@/app/components/scope-form";
import { IncompleteNote, Section, SyntheticTag } from "@/app/components/section";
import { HitTable, SpreadDetail } from "@/app/components/spread";
import { pageOf } from "@/app/shell/page-of";
import { shortPage } from "@/app/shell/paging";
import { subjectRunsQuery } from "@/lib/contracts/errors";
import { errorPath, runPath, testPath } from "@/lib/contracts/links";
import { testInWords } from "@/lib/render/words/test-words";
import { getTest, listTestRuns } from "@/lib/reports/failure/tests";
import { Stopped } from "./stopped";

export const metadata = { title: "Test" };

export default pageOf(subjectRunsQuery.extend(shortPage(25)), async (context, query, view) => {
  const test = await getTest(context, query);
  const { id, name, classname, otherNames, kind, brokenSince, errors } = test;
  const { headline, summary, grounds } = testInWords(test);
  const hasStopped = test.stopped.length > 0;
  return (
    <>
      <section className="stack">
        <h1>
          {name || "(no name)"}
          <SyntheticTag synthetic={test.synthetic} />
        </h1>
        <AsOfNote asOf={query.asOf} current={view.href({ asOf: null })} />
        <IncompleteNote complete={test.complete} />
        {(classname || otherNames.length > 0) && (
          <p className="small muted">
            {classname && `Its suite or class is ${classname}. `}
            {otherNames.length > 0 && `Also named ${otherNames.slice(0, 5).join("; ")}.`}
          </p>
        )}
        {hasStopped && <Stopped stopped={test.stopped} />}
        <p className={hasStopped ? "muted" : "answer"}>
          {headline && (
            <strong className="status">
              <Mark name={KINDS[kind!].mark} />
              {headline}
            </strong>
          )}
          {summary.slice(headline.length)}
        </p>
        {grounds && (
          <p className="muted">
            {grounds} {brokenSince && <Link href={runPath(brokenSince.job, brokenSince.buildId)}>That run</Link>}
          </p>
        )}
      </section>
      <SpreadDetail spread={test} runs={await listTestRuns(context, query)} path={testPath(id)} view={view}>
        <Section title="With which errors">
          <HitTable
            noun="Error"
            rows={errors.map((error) => ({ ...error, href: errorPath(error.id, scopeOf(view)) }))}
          />
        </Section>
      </SpreadDetail>
    </>
  );
});
