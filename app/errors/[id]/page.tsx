import { headers } from "next/headers";
import { CopyMarkdown } from "@/app/components/copy";
import { sharedBreakageInWords } from "@/app/components/cost-tables";
import { Outside } from "@/app/components/link";
import { AsOfNote, PageHead } from "@/app/components/page-head";
import { scopeOf } from "@/app/components/scope-form";
import { IncompleteNote, Section } from "@/app/components/section";
import { HitTable, SpreadDetail } from "@/app/components/spread";
import { originOf } from "@/app/shell/origin";
import { pageOf } from "@/app/shell/page-of";
import { shortPage } from "@/app/shell/paging";
import { asOfQuery } from "@/lib/contracts/common";
import { subjectRunsQuery } from "@/lib/contracts/errors";
import { errorSummary } from "@/lib/render/words/cost-words";
import { errorPath, newIssueUrl, testPath } from "@/lib/contracts/links";
import { rangeAsOf } from "@/lib/reports/job/as-of";
import { flakeIssueUrl } from "@/lib/render/markdown/error";
import { getError, listErrorRuns } from "@/lib/reports/failure/errors";

export const metadata = { title: "Error" };

export default pageOf(subjectRunsQuery.extend({ ...shortPage(25), ...asOfQuery }), async (context, typed, view) => {
  const query = rangeAsOf(typed);
  const [error, runs] = [await getError(context, query), await listErrorRuns(context, query)];
  const { id, title, issue, sharedBreakage, tests } = error;
  const form = runs.items[0] && newIssueUrl(runs.items[0]);
  const logs = runs.items.slice(0, 3).flatMap(({ url }) => url ?? []);
  const base = context.config.publicUrl ?? originOf(await headers());
  return (
    <>
      <section className="stack">
        <PageHead
          title={title}
          answer={errorSummary(error)}
          synthetic={error.synthetic}
          action={
            <CopyMarkdown path={errorPath(id)} query={{ ...scopeOf(view), recent: null, asOf: view.fields.asOf }} />
          }
        >
          <AsOfNote asOf={query.asOf} current={errorPath(id)} />
        </PageHead>
        <IncompleteNote complete={error.complete} />
        <p className="answer">{errorSummary(error)}</p>
        {sharedBreakage && (
          <p className="flaky">
            {sharedBreakageInWords(sharedBreakage)} Look for something that they share, outside the repo.
          </p>
        )}
        {issue ? (
          <p>
            Its issue: <Outside href={issue}>{issue}</Outside>
          </p>
        ) : (
          <p className="muted">
            No issue is linked.{" "}
            {form && <Outside href={flakeIssueUrl(form, error, logs, base)}>Open one, filled in</Outside>}
            {form ? ", or link" : "Link"} one under <code>errors</code> in the config.
          </p>
        )}
      </section>
      <SpreadDetail spread={error} runs={runs} path={errorPath(id)} view={view}>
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
