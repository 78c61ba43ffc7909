import { GroupChoices } from "@/app/board/group-choices";
import { formatCount, formatDay, plural } from "@/lib/base/format";
import { toIso } from "@/lib/base/time";
import { branchQuery } from "@/lib/contracts/board";
import { branchPath, testPath } from "@/lib/contracts/links";
import { splitSummary } from "@/lib/render/words/board-words";
import { rowsByIssue } from "@/lib/render/words/issue-rows";
import { newestDateInWords } from "@/lib/render/words/sync-words";
import { getBranchView } from "@/lib/reports/board/branch";
import { Choices } from "../../board/choices";
import { DataAge } from "../../board/data-age";
import { DataNotes } from "../../board/data-notes";
import { ErrorLink, IssueCell, SameIssue, StateSign } from "../../board/error-cells";
import { namerOf } from "../../board/job-names";
import { CopyMarkdown } from "../../components/copy";
import { Link } from "../../components/link";
import { AsOfNote, PageHead } from "../../components/page-head";
import { Section } from "../../components/section";
import { pageOf, titled } from "../../shell/page-of";
import "../../styles/board.css";
import { BranchJobs } from "./branch-jobs";

const MOST_ROWS = 50;

export const generateMetadata = titled(({ branch }) => branch!);

export default pageOf(branchQuery, async (context, query, view) => {
  const report = await getBranchView(context, query);
  const { branch, summary, errors, stoppedTests } = report;
  const { repo, group, asOf } = query;
  const scope = { repo, group, asOf: toIso(asOf) };
  const namer = namerOf(report.names);
  const [headline, rest] = splitSummary(summary);
  return (
    <>
      <div className="stack tight board-head">
        <PageHead
          title={headline}
          answer={summary}
          synthetic={report.synthetic}
          action={<CopyMarkdown path={branchPath(branch)} query={scope} label="Copy for a release issue" />}
        >
          {rest && <p>{rest}</p>}
        </PageHead>
        <AsOfNote asOf={asOf} current={view.href({ asOf: null })} />
        <div className="board-scope">
          <GroupChoices config={context.config} view={view} />
          <Choices
            label="Repos"
            all="All repos"
            names={report.repos}
            chosen={repo}
            hrefOf={(one) => view.href({ repo: one })}
          />
          <Choices label="Branches" names={report.branches} chosen={branch} hrefOf={(one) => branchPath(one!, scope)} />
          <p className="age muted">
            {!report.newestAt ? null : asOf === undefined ? (
              <DataAge newestAt={report.newestAt} madeAt={context.now} />
            ) : (
              newestDateInWords(report.newestAt)
            )}
          </p>
        </div>
        <DataNotes {...report} />
      </div>
      <BranchJobs report={report} namer={namer} />
      <Section title="Open errors" aside={errors.length > MOST_ROWS && `The first ${MOST_ROWS}`}>
        {errors.length === 0 ? (
          <p className="muted">None in the 30 days up to this branch&apos;s newest run.</p>
        ) : (
          <ul className="rows board-rows news-rows" aria-label="Open errors">
            {rowsByIssue(errors.slice(0, MOST_ROWS)).map((error) => (
              <li key={error.id}>
                <StateSign {...error} />
                <div className="what">
                  <ErrorLink error={error} />
                  <SameIssue {...error} />
                </div>
                <p className="when small muted">
                  {plural(error.runs, "run")} here, last on {formatDay(error.lastSeen)}
                </p>
                <IssueCell error={error} />
              </li>
            ))}
          </ul>
        )}
      </Section>
      {stoppedTests.length > 0 && (
        <Section
          title="Tests that stopped running"
          aside={stoppedTests.length > MOST_ROWS && `${MOST_ROWS} of ${formatCount(stoppedTests.length)}`}
        >
          <ul className="rows board-rows" aria-label="Tests that stopped running">
            {stoppedTests.slice(0, MOST_ROWS).map(({ job, id, name, since }) => (
              <li key={`${id} ${job}`} className="more">
                <Link href={testPath(id, { job })}>{name}</Link>
                <p className="small muted">
                  Not run since {formatDay(since)} in {namer.linkByName(job)}
                </p>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
});
