import { PickableRuns } from "@/app/components/run-table";
import { scopeOf } from "@/app/components/scope-form";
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
        <IncompleteNote complete={complete} />
        <span className="small">
          <CsvLink path="/variants/runs" query={{ ...scopeOf(view), label: query.label, only: query.only }} />
        </span>
      </div>
      <p className="muted">
        For a label that comes from test names, these are the runs in which such a test ran. The outcome is the whole
        run&apos;s.
      </p>
      <OnlyFailedTabs view={view} name="Where this variant failed" />
      <PickableRuns runs={items} withJob empty="There are none." />
      <Pager view={view} nextCursor={nextCursor} />
    </section>
  );
});
