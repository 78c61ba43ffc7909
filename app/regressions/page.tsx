import { Choices } from "@/app/board/choices";
import { GroupChoices } from "@/app/board/group-choices";
import { namerOf } from "@/app/board/job-names";
import { RegressionRows } from "@/app/board/regression-rows";
import { CopyMarkdown } from "@/app/components/copy";
import { AsOfNote, PageHead } from "@/app/components/page-head";
import { IncompleteNote, Section } from "@/app/components/section";
import { pageOf } from "@/app/shell/page-of";
import { formatDate } from "@/lib/base/format";
import { toIso } from "@/lib/base/time";
import { boardQuery } from "@/lib/contracts/board";
import { getRegressions } from "@/lib/reports/board/regressions";
import "@/app/styles/board.css";

export const metadata = { title: "Tests that got worse" };

export default pageOf(boardQuery, async (context, query, view) => {
  const { items, summary, synthetic, complete, newestAt, branches, names } = await getRegressions(context, query);
  const { repo, branch, group, job, asOf } = query;
  return (
    <>
      <div className="stack tight board-head">
        <PageHead
          title={summary}
          answer={summary}
          synthetic={synthetic}
          action={<CopyMarkdown path="/regressions" query={{ repo, branch, group, job, asOf: toIso(asOf) }} />}
        />
        <AsOfNote asOf={asOf} current={view.href({ asOf: null })} />
        <div className="board-scope">
          <GroupChoices config={context.config} view={view} />
          <Choices
            label="Branches"
            all="All branches"
            names={branches}
            chosen={branch}
            hrefOf={(one) => view.href({ branch: one })}
          />
          {newestAt && <p className="age muted">Up to the newest run, on {formatDate(newestAt)}</p>}
        </div>
        <IncompleteNote complete={complete} />
      </div>
      {items.length > 0 && (
        <Section title="The last 7 days, against the 14 before">
          <RegressionRows items={items} namer={namerOf(names)} isFull />
        </Section>
      )}
      <p className="prose small muted">
        A test is listed once a rise in its failures is 100 times likelier than no change. Each job is compared with
        itself, and the rates are those of the jobs in which the test failed.
      </p>
    </>
  );
});
