import { headers } from "next/headers";
import { CopyMarkdown } from "@/app/components/copy";
import { ErrorStatus } from "@/app/components/error-state";
import { Link } from "@/app/components/link";
import { AsOfNote, PageHead } from "@/app/components/page-head";
import { scopeOf } from "@/app/components/scope-form";
import { IncompleteNote, Section } from "@/app/components/section";
import { HitTable, SpreadDetail } from "@/app/components/spread";
import { originOf } from "@/app/shell/origin";
import { pageOf } from "@/app/shell/page-of";
import { shortPage } from "@/app/shell/paging";
import { subjectRunsQuery } from "@/lib/contracts/errors";
import { errorPath, testPath } from "@/lib/contracts/links";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { errorSummary } from "@/lib/render/words/cost-words";
import { firstSeenInWords, lifeInWords, lifeNotes } from "@/lib/render/words/life-words";
import { getError, listErrorRuns } from "@/lib/reports/failure/errors";
import { issueFormFor } from "@/lib/reports/life/issue-repos";
import { Issues } from "./issues";
import { Onset } from "./onset";
import { momentsOf, Story } from "./story";
import "./error.css";

export const metadata = { title: "Error" };

export default pageOf(subjectRunsQuery.extend(shortPage(25)), async (context, query, view) => {
  const [error, runs] = [await getError(context, query), await listErrorRuns(context, query)];
  // The list may be on a later page, or narrowed to no run at all.
  const latest = (await listErrorRuns(context, { ...query, only: undefined, cursor: undefined, limit: 3 })).items;
  const { id, title, state, fix, branches, story, tests, firstSeen, firstSeenEver } = error;
  const hasCause = !isUnexplained(id);
  const { headline, summary } = lifeInWords(error);
  const notes = lifeNotes(error);
  return (
    <>
      <section className="stack">
        <PageHead
          title={title}
          answer={summary}
          synthetic={error.synthetic}
          action={<CopyMarkdown path={errorPath(id)} query={{ ...scopeOf(view), asOf: view.fields.asOf }} />}
        >
          <AsOfNote asOf={query.asOf} current={errorPath(id)} />
        </PageHead>
        <IncompleteNote complete={error.complete} />
        <div className="answer stack tight">
          <p>
            {hasCause && (
              <strong>
                <ErrorStatus state={state} fix={fix} />
              </strong>
            )}
            {summary.slice(headline.length)}
            {fix?.replacedBy && (
              <>
                {" "}
                <Link href={errorPath(fix.replacedBy)}>The new error</Link>
              </>
            )}
          </p>
          {hasCause && branches.some((one) => one.state !== state) && (
            <ul className="inline small branch-states" aria-label="Its state on each branch">
              {branches.map((one) => (
                <li key={`${one.repo} ${one.branch}`} data-branch={one.branch ?? ""}>
                  <span className="muted">
                    {branches.some(({ repo }) => repo !== one.repo) && `${one.repo} `}
                    {one.branch ?? "No branch"}
                  </span>{" "}
                  <ErrorStatus state={one.state} fix={one.fix === fix?.change ? fix : null} />
                </li>
              ))}
            </ul>
          )}
          <p className="small muted">
            {errorSummary(error)} {firstSeen !== firstSeenEver && firstSeenInWords(error)}
          </p>
          {notes.length > 0 && <p className="small flaky">{notes.join(" ")}</p>}
        </div>
      </section>
      {error.onset && <Onset onset={error.onset} />}
      <SpreadDetail
        spread={error}
        moments={momentsOf(story)}
        runs={runs}
        path={errorPath(id)}
        view={view}
        belowChart={
          hasCause && (
            <div className="columns life">
              <Story story={story} />
              <Issues
                error={error}
                {...issueFormFor(context, latest[0])}
                logs={latest.flatMap(({ url }) => url ?? [])}
                base={context.config.publicUrl ?? originOf(await headers())}
              />
            </div>
          )
        }
      >
        <Section title="In which tests">
          <HitTable
            noun="Test"
            rows={tests.map((test) => ({ ...test, title: test.name, href: testPath(test.id, scopeOf(view)) }))}
          />
        </Section>
      </SpreadDetail>
    </>
  );
});
