import { GroupChoices, isFixedView } from "@/app/board/group-choices";
import { Field, KeptField } from "@/app/components/fields";
import { errorsQuery } from "@/lib/contracts/errors";
import { ERROR_STATES, type ErrorState } from "@/lib/judge/life/state";
import { listErrors } from "@/lib/reports/failure/errors";
import { reportGitHubKnowledge } from "@/lib/reports/life/github-knowledge";
import { githubDoubt, STATE_NAMES, unexplainedInWords } from "@/lib/render/words/board-words";
import { ErrorTable } from "../components/cost-tables";
import { AsOfNote } from "../components/page-head";
import { ScopeForm, scopeOf } from "../components/scope-form";
import { CsvLink, Pager, IncompleteNote, Tabs } from "../components/section";
import { pageOf } from "../shell/page-of";
import { shortPage } from "../shell/paging";

export const metadata = { title: "Errors" };

const TABS: ErrorState[] = ["new", "active", "returned", "gone"];

export default pageOf(errorsQuery.extend(shortPage(50)), async (context, query, view) => {
  const { items, nextCursor, complete, unexplainedRuns } = await listErrors(context, query);
  const github = await reportGitHubKnowledge(context);
  const doubt =
    github.status === "off" ? "No repo's issues are read, so only those in the config show." : githubDoubt(github);
  return (
    <section className="stack">
      <div className="section-head">
        <h1>Errors, costliest first</h1>
        <span className="small">
          <CsvLink path="/errors" query={{ ...scopeOf(view), state: query.state, q: query.q }} />
        </span>
      </div>
      <AsOfNote asOf={query.asOf} current={view.href({ asOf: null })} />
      <IncompleteNote complete={complete} />
      <p className="prose muted">
        Failures are grouped by what went wrong, across tests and jobs. A run with two errors counts for both.
      </p>
      {doubt && (
        <p className={github.status === "off" ? "prose small muted" : "prose small flaky"} role="note">
          {doubt}
        </p>
      )}
      <GroupChoices config={context.config} view={view} />
      <ScopeForm view={view} unset="Each job's last 30 days">
        <Field view={view} name="q" label="Error" placeholder="Words of its title" />
        <KeptField view={view} name="state" />
      </ScopeForm>
      {!isFixedView(view) && (
        <Tabs
          label="States"
          tabs={[undefined, ...ERROR_STATES]
            .filter((state) => !state || state === query.state || TABS.includes(state))
            .map((state) => ({
              name: state ? STATE_NAMES[state] : "All",
              href: view.href({ state }),
              current: state === query.state,
            }))}
        />
      )}
      <ErrorTable
        errors={items}
        scope={scopeOf(view)}
        empty={
          query.state || query.q
            ? "No error matches."
            : unexplainedRuns > 0
              ? "No error is known in these runs."
              : undefined
        }
      />
      {unexplainedRuns > 0 && <p className="small muted">{unexplainedInWords(unexplainedRuns)}</p>}
      <Pager view={view} nextCursor={nextCursor} />
    </section>
  );
});
