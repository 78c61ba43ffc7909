import { z } from "zod";
import { plural } from "@/lib/base/format";
import { toIso } from "@/lib/base/time";
import { boardQuery } from "@/lib/contracts/board";
import { name } from "@/lib/contracts/common";
import { branchPath, FEED_PATH, jobPath, withQuery } from "@/lib/contracts/links";
import { splitSummary } from "@/lib/render/words/board-words";
import { newestDateInWords } from "@/lib/render/words/sync-words";
import { getHome } from "@/lib/reports/board/home";
import { ChangeRows } from "./board/change-rows";
import { Choices } from "./board/choices";
import { CostlyErrors } from "./board/costly-errors";
import { DataAge } from "./board/data-age";
import { DataNotes } from "./board/data-notes";
import { EveryJob } from "./board/every-job";
import { FailingNow } from "./board/failing-now";
import { GroupChoices } from "./board/group-choices";
import { namerOf } from "./board/job-names";
import { News } from "./board/news";
import { NothingStored } from "./board/nothing-stored";
import { RegressionRows } from "./board/regression-rows";
import { CopyMarkdown } from "./components/copy";
import { Link, PlainLink } from "./components/link";
import { AsOfNote, PageHead } from "./components/page-head";
import { Section } from "./components/section";
import { pageOf } from "./shell/page-of";
import { shortPage } from "./shell/paging";
import { redirectTo } from "./shell/redirect";
import "./styles/board.css";
import "./styles/lanes.css";

const FIRST_REGRESSIONS = 3;

const homeQuery = boardQuery.extend({ job: name.optional(), show: z.enum(["failing"]).optional(), ...shortPage(40) });

export default pageOf(homeQuery, async (context, { job, ...query }, view) => {
  // Prow's own home page takes a job's name, or a pattern with stars.
  if (job)
    redirectTo(
      job.includes("*") ? withQuery("/jobs", { q: longestPart(job) }) : jobPath(job, { asOf: view.fields.asOf }),
    );
  const home = await getHome(context, query);
  const { repo, branch, group, asOf } = query;
  const { newestAt, changes, moreChanges } = home;
  const watched = (
    <Section
      title="Watched changes"
      aside={moreChanges > 0 && <Link href="/changes">{plural(moreChanges, "more change")}</Link>}
    >
      <ChangeRows changes={changes} />
    </Section>
  );
  const asOfNote = <AsOfNote asOf={asOf} current={view.href({ asOf: null })} />;
  if (!newestAt)
    return (
      <>
        {group && home.jobs.length > 0 ? (
          <h1>No stored run is in the group {group}.</h1>
        ) : asOf === undefined ? (
          <NothingStored {...home} />
        ) : (
          <h1>No stored run had finished by then.</h1>
        )}
        {asOfNote}
        {group && <GroupChoices config={context.config} view={view} />}
        {changes.length > 0 && watched}
      </>
    );

  const parts = { home, view, asOf, namer: namerOf(home.jobs) };
  const syncedAt = home.sources.flatMap(({ configured, lastSyncAt }) => (configured && lastSyncAt) || []).sort()[0];
  const action = branch ? (
    <Link href={branchPath(branch, { repo, group })}>Can I release from {branch}?</Link>
  ) : (
    !repo && <CopyMarkdown path="/digest" query={{ group, to: toIso(asOf) }} label="Copy the week as Markdown" />
  );
  const [headline, rest] = splitSummary(home.summary);
  const regressionsPath = withQuery("/regressions", { repo, branch, group });
  return (
    <>
      <div className="stack tight board-head">
        <PageHead
          title={headline}
          answer="What is red now, what is new, and what came back."
          synthetic={home.synthetic}
          action={action}
        >
          {rest && <p>{rest}</p>}
        </PageHead>
        {asOfNote}
        <div className="board-scope">
          <GroupChoices config={context.config} view={view} />
          <Choices
            label="Repos"
            all="All repos"
            names={home.repos}
            chosen={repo}
            hrefOf={(one) => view.href({ repo: one, branch: null })}
          />
          <Choices
            label="Branches"
            all="All branches"
            names={home.branches}
            chosen={branch}
            hrefOf={(one) => view.href({ branch: one })}
          />
          <p className="age muted">
            {asOf === undefined ? (
              <DataAge newestAt={newestAt} syncedAt={syncedAt} madeAt={context.now} />
            ) : (
              newestDateInWords(newestAt)
            )}
          </p>
        </div>
        <DataNotes {...home} />
      </div>
      <FailingNow {...parts} />
      {home.regressions.length > 0 && (
        <Section
          title="Tests that got worse"
          aside={
            <Link href={regressionsPath}>
              {home.regressions.length > FIRST_REGRESSIONS ? `All ${home.regressions.length}` : "With their errors"}
            </Link>
          }
        >
          <RegressionRows {...parts} items={home.regressions.slice(0, FIRST_REGRESSIONS)} />
        </Section>
      )}
      <News {...parts} />
      <CostlyErrors {...parts} />
      <EveryJob {...parts} />
      {(changes.length > 0 || !(repo || branch || group)) && watched}
      {group && (
        <p className="small">
          <PlainLink href={withQuery(FEED_PATH, { group })}>The feed of {group}</PlainLink>
        </p>
      )}
    </>
  );
});

const longestPart = (pattern: string) => pattern.split("*").sort((a, b) => b.length - a.length)[0];
