import { errorsQuery } from "@/lib/contracts/errors";
import { listErrors } from "@/lib/reports/failure/errors";
import { reportGitHubKnowledge } from "@/lib/reports/life/github-knowledge";
import { githubDoubt } from "@/lib/render/words/board-words";
import { ErrorTable } from "../components/cost-tables";
import { ScopeForm, scopeOf } from "../components/scope-form";
import { CsvLink, Pager, IncompleteNote } from "../components/section";
import { pageOf } from "../shell/page-of";
import { shortPage } from "../shell/paging";

export const metadata = { title: "Errors" };

export default pageOf(errorsQuery.extend(shortPage(50)), async (context, query, view) => {
  const { items, nextCursor, complete } = await listErrors(context, query);
  const github = await reportGitHubKnowledge(context);
  const doubt =
    github.status === "off" ? "No repo's issues are read, so only those in the config show." : githubDoubt(github);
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
      {doubt && (
        <p className={github.status === "off" ? "prose small muted" : "prose small flaky"} role="note">
          {doubt}
        </p>
      )}
      <ScopeForm view={view} unset="Each job's last 30 days" />
      <ErrorTable errors={items} scope={scopeOf(view)} github={github} />
      <Pager view={view} nextCursor={nextCursor} />
    </section>
  );
});
