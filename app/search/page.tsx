import { distinct } from "@/lib/base/collections";
import { searchQuery } from "@/lib/contracts/explore";
import { isStatic } from "@/lib/contracts/site/site";
import { nameOfPull } from "@/lib/domain/run/pull";
import { search } from "@/lib/reports/failure/search";
import { pageOf } from "../shell/page-of";
import { redirectTo } from "../shell/redirect";
import { Matches, pathOfPull } from "./matches";
import { StaticSearch } from "./static-search";

export const metadata = { title: "Search" };

export default pageOf(searchQuery.partial(), async (context, { q = "" }) => {
  if (isStatic()) return <StaticSearch />;
  const found = await search(context, { q });
  const { page, runs } = found;
  if (page) redirectTo(page);
  const pulls = distinct(
    runs.flatMap(({ repo, pull, buildId }) => (repo && pull && buildId !== q ? nameOfPull({ repo, pull }) : [])),
  );
  if (pulls.length === 1 && runs.every(({ buildId }) => buildId !== q)) redirectTo(pathOfPull(pulls[0]!));
  return <Matches {...found} q={q} pulls={pulls} />;
});
