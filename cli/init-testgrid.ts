import { findDashboardJobs, NoJobMatches, parseTestGridLink, type DashboardJobs } from "@/ingest/sources/testgrid";
import { distinct, groupBy } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import { Problem } from "@/lib/base/problem";

const BLOCKING = /(?<!non[-_ ]?)blocking/i;

/** The config for some TestGrid dashboards, with a group for each. `null` if the one link is to something else. */
export async function proposeDashboards(typed: readonly string[], wanted?: readonly string[]) {
  const links = typed.flatMap((text) => parseTestGridLink(text) ?? []);
  if (links.length === 0 && typed.length === 1) return null;
  const other = typed.find((text) => !parseTestGridLink(text));
  if (other !== undefined)
    throw new Problem("bad-input", `${other} is not a TestGrid link. Only those can be given several at once.`);

  const found: (DashboardJobs & { name: string })[] = [];
  const empty: Problem[] = [];
  for (const link of links) {
    try {
      found.push({ ...(await findDashboardJobs(link, wanted)), name: link.dashboard });
    } catch (error) {
      // `--jobs` may leave nothing of one dashboard, and something of the next.
      if (!(error instanceof NoJobMatches)) throw error;
      empty.push(error);
    }
  }
  if (found.length === 0) throw empty[0]!;

  const jobsIn = (sources: DashboardJobs["sources"]) => distinct(sources.flatMap(({ jobs }) => jobs)).sort();
  const sourcesIn = (some: typeof found) => some.flatMap(({ sources }) => sources);
  const sources = [...groupBy(sourcesIn(found), ({ url }) => url).values()].map((same) => ({
    ...same[0]!,
    jobs: jobsIn(same),
  }));
  const groups = [...groupBy(found, ({ name }) => name)].map(([name, same]) => ({
    name,
    jobs: jobsIn(sourcesIn(same)),
    blocking: BLOCKING.test(name) || undefined,
  }));
  // A job on several dashboards links to the first.
  const testgrid = Object.fromEntries(
    [
      ...groupBy(
        found.flatMap((one) => Object.entries(one.testgrid)),
        ([job]) => job,
      ).values(),
    ].map(([first]) => first!),
  );
  const unread = found.flatMap((one) => one.unread);
  const names = new Intl.ListFormat("en-GB").format(groups.map(({ name }) => name));
  return {
    sources,
    groups,
    testgrid,
    follows: `${plural(Object.keys(testgrid).length, "job")} of ${names} in ${sources.map(({ url }) => url).join(" and ")}`,
    advice:
      unread.length > 0
        ? "Run this again with --force to try those tabs again"
        : links.some(({ tab }) => tab)
          ? "That is one tab: for the whole dashboard, leave off the # and what follows it"
          : "Later tabs are not picked up: a glob in its jobs takes in new ones",
    warnings: [...found.flatMap(({ skipped }) => skipped), ...empty.map(({ message }) => message)],
    errors: unread,
  };
}
