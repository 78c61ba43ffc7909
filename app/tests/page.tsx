import { GroupChoices, isFixedView } from "@/app/board/group-choices";
import { Link } from "@/app/components/link";
import { withQuery } from "@/lib/contracts/links";
import { testsQuery } from "@/lib/contracts/tests";
import { TEST_KINDS } from "@/lib/domain/failure/test-history";
import { listTests } from "@/lib/reports/failure/tests";
import { KINDS, TestTable } from "../components/cost-tables";
import { Field, KeptField } from "../components/fields";
import { AsOfNote } from "../components/page-head";
import { ScopeForm, scopeOf } from "../components/scope-form";
import { CsvLink, Pager, Tabs, IncompleteNote } from "../components/section";
import { pageOf } from "../shell/page-of";
import { shortPage } from "../shell/paging";
import { Owners } from "./owners";

export const metadata = { title: "Tests" };

export default pageOf(testsQuery.extend(shortPage(50)), async (context, query, view) => {
  const { items, nextCursor, complete, owners } = await listTests(context, query);
  return (
    <section className="stack">
      <div className="section-head">
        <h1>Failing tests: broken ones first, then by the runs that they cost</h1>
        <span className="inline small">
          <Link href={withQuery("/regressions", { group: query.group })}>Tests that got worse</Link>
          <CsvLink path="/tests" query={{ ...scopeOf(view), kind: query.kind, q: query.q, owner: query.owner }} />
        </span>
      </div>
      <AsOfNote asOf={query.asOf} current={view.href({ asOf: null })} />
      <IncompleteNote complete={complete} />
      <GroupChoices config={context.config} view={view} />
      <ScopeForm view={view} unset="Each job's last 30 days">
        <Field view={view} name="q" label="Test" placeholder="Words of its name" />
        <KeptField view={view} name="owner" />
        <KeptField view={view} name="kind" />
      </ScopeForm>
      {query.owner ? (
        <p>
          Only the tests of <strong>{query.owner}</strong>.{" "}
          <Link href={view.href({ owner: null })}>Show every owner</Link>
        </p>
      ) : (
        <Owners owners={owners} view={view} />
      )}
      {!(query.owner && isFixedView(view)) && (
        <Tabs
          label="Kinds"
          tabs={[undefined, ...TEST_KINDS].map((kind) => ({
            name: kind ? KINDS[kind].word : "All",
            href: view.href({ kind }),
            current: kind === query.kind,
          }))}
        />
      )}
      {query.kind && <p className="muted">{KINDS[query.kind].meaning}</p>}
      <TestTable
        tests={items}
        scope={scopeOf(view)}
        empty={query.q || query.owner ? "No failing test matches." : query.kind && "No test is of this kind."}
      />
      <Pager view={view} nextCursor={nextCursor} />
    </section>
  );
});
