import { testsQuery } from "@/lib/contracts/tests";
import { TEST_KINDS } from "@/lib/domain/failure/test-history";
import { listTests } from "@/lib/reports/failure/tests";
import { KINDS, TestTable } from "../components/cost-tables";
import { KeptField } from "../components/fields";
import { ScopeForm, scopeOf } from "../components/scope-form";
import { CsvLink, Pager, Tabs, IncompleteNote } from "../components/section";
import { pageOf } from "../shell/page-of";
import { shortPage } from "../shell/paging";

export const metadata = { title: "Tests" };

export default pageOf(testsQuery.extend(shortPage(50)), async (context, query, view) => {
  const { items, nextCursor, complete } = await listTests(context, query);
  return (
    <section className="stack">
      <div className="section-head">
        <h1>Failing tests: broken ones first, then by the runs that they cost</h1>
        <span className="small">
          <CsvLink path="/tests" query={{ ...scopeOf(view), kind: query.kind }} />
        </span>
      </div>
      <IncompleteNote complete={complete} />
      <ScopeForm view={view} unset="Each job's last 30 days">
        <KeptField view={view} name="kind" />
      </ScopeForm>
      <Tabs
        label="Kinds"
        tabs={[undefined, ...TEST_KINDS].map((kind) => ({
          name: kind ? KINDS[kind].word : "All",
          href: view.href({ kind }),
          current: kind === query.kind,
        }))}
      />
      {query.kind && <p className="muted">{KINDS[query.kind].meaning}</p>}
      <TestTable tests={items} scope={scopeOf(view)} empty={query.kind && "No test is of this kind."} />
      <Pager view={view} nextCursor={nextCursor} />
    </section>
  );
});
