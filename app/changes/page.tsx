import { changesQuery } from "@/lib/contracts/changes";
import { listWatchedChanges } from "@/lib/reports/change/changes";
import { ChangeRows } from "../board/change-rows";
import { Pager, Section } from "../components/section";
import { pageOf } from "../shell/page-of";
import { shortPage } from "../shell/paging";
import "../styles/board.css";

export const metadata = { title: "Changes" };

export default pageOf(changesQuery.extend(shortPage(50)), async (context, query, view) => {
  const { items, nextCursor } = await listWatchedChanges(context, query);
  return (
    <>
      <h1>Did each change work?</h1>
      <Section title="Watched changes">
        <ChangeRows changes={items} />
      </Section>
      <Pager view={view} nextCursor={nextCursor} />
    </>
  );
});
