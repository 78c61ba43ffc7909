import { errorsQuery } from "@/lib/contracts/errors";
import { listErrors } from "@/lib/reports/failure/errors";
import { ErrorTable } from "../components/cost-tables";
import { ScopeForm, scopeOf } from "../components/scope-form";
import { CsvLink, Pager, IncompleteNote } from "../components/section";
import { pageOf } from "../shell/page-of";
import { shortPage } from "../shell/paging";

export const metadata = { title: "Errors" };

export default pageOf(errorsQuery.extend(shortPage(50)), async (context, query, view) => {
  const { items, nextCursor, complete } = await listErrors(context, query);
  return (
    <section className="stack">
      <div className="section-head">
        <h1>Errors, costliest first</h1>
        <span className="small">
          <CsvLink path="/errors" query={scopeOf(view)} />
        </span>
      </div>
      <IncompleteNote complete={complete} />
      <p className="prose muted">
        Failures are grouped by what went wrong, across tests and jobs. A run with two errors counts for both.
      </p>
      <ScopeForm view={view} unset="Each job's last 30 days" />
      <ErrorTable errors={items} scope={scopeOf(view)} />
      <Pager view={view} nextCursor={nextCursor} />
    </section>
  );
});
