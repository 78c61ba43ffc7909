import { KeptField } from "@/app/components/fields";
import { AsOfNote } from "@/app/components/page-head";
import { PickableRuns } from "@/app/components/run-table";
import { ScopeForm, scopeOf } from "@/app/components/scope-form";
import { IncompleteNote, CsvLink, OnlyFailedTabs, Pager } from "@/app/components/section";
import { pageOf } from "@/app/shell/page-of";
import { variantRunsQuery } from "@/lib/contracts/explore";
import { listVariantRuns } from "@/lib/reports/job/variants";

export const metadata = { title: "Runs of a variant" };

export default pageOf(variantRunsQuery, async (context, query, view) => {
  const { items, nextCursor, complete } = await listVariantRuns(context, query);
  return (
    <section className="stack">
      <div className="section-head">
        <h1>Runs with {query.label.join(" and ")}</h1>
        <span className="small">
          <CsvLink path="/variants/runs" query={{ ...scopeOf(view), label: query.label, only: query.only }} />
        </span>
      </div>
      <AsOfNote asOf={query.asOf} current={view.href({ asOf: null })} />
      <IncompleteNote complete={complete} />
      <ScopeForm view={view} unset="Each job's last 30 days">
        {query.label.map((label) => (
          <input key={label} type="hidden" name="label" value={label} />
        ))}
        <KeptField view={view} name="only" />
      </ScopeForm>
      <OnlyFailedTabs view={view} name="Where this variant failed" />
      <PickableRuns runs={items} withJob empty="There are none." />
      <p className="small muted">
        For a label that comes from test names, these are the runs in which such a test ran. The outcome is the whole
        run&apos;s.
      </p>
      <Pager view={view} nextCursor={nextCursor} />
    </section>
  );
});
