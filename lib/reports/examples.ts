import type { Context } from "@/lib/config/context";
import { withQuery } from "@/lib/contracts/links";
import { ROUTES, type RoutePath } from "@/lib/contracts/routes";
import { findNewestFailedTest, findNewestPull } from "@/lib/db/examples";
import { findJobs } from "@/lib/db/jobs";
import { findNewestRuns } from "@/lib/db/runs";
import { toIso } from "@/lib/base/time";
import { nameOfPull } from "@/lib/domain/run/pull";
import { jobsOfChange } from "./change/find-change";
import { watchedConfig } from "@/lib/answers/watched";

type Values = Record<string, string | number | string[] | null | undefined>;

/** For each read route, an address under /api/v1 that answers on this database. A route is left out if nothing that it
 * needs is stored. */
export async function getExampleCalls(context: Context): Promise<Partial<Record<RoutePath, string>>> {
  const jobs = await findJobs();
  const job = jobs.find(({ runCount }) => runCount > 1) ?? jobs.find(({ runCount }) => runCount > 0);
  const runs = job ? await findNewestRuns(context, { jobId: job.id }, 2) : [];
  const [failure, onPull] = [await findNewestFailedTest(), await findNewestPull()];
  const pullName = onPull && nameOfPull(onPull);
  const change = await chooseChange(context);
  const cut = onPull?.repo.lastIndexOf("/");
  const common: Values = {
    job: job?.name,
    buildId: runs[0]?.buildId,
    branch: runs[0]?.branch,
    at: toIso(runs[0]?.at),
    run: runs.length > 1 ? runs.map(({ buildId }) => `${job!.name}/${buildId}`) : null,
    org: onPull?.repo.slice(0, cut),
    repo: onPull?.repo.slice(cut! + 1),
    number: onPull?.pull,
    before: "10/50",
    after: "2/2",
    label: "os=linux",
    q: "timed out",
  };
  const idFor = (path: string) => {
    if (path.startsWith("/errors")) return failure?.errorId;
    if (path.startsWith("/tests")) return failure?.testId;
    return change?.hasRuns ? change.id : (pullName ?? (path.endsWith(".svg") ? null : change?.id));
  };
  const calls = (Object.keys(ROUTES) as RoutePath[]).map((path) => [
    path,
    fillIn(path, { ...common, id: idFor(path), ...(path.startsWith("/changes") && { job: change?.job }) }),
  ]);
  return Object.fromEntries(calls.filter(([, call]) => call));
}

/** The first watched change that has runs, with one of its jobs, or else the first. */
async function chooseChange(context: Context) {
  const { changes } = await watchedConfig(context);
  for (const change of changes) {
    const [job] = await jobsOfChange(context, change);
    if (job) return { id: change.id, hasRuns: true, job: job.name };
  }
  return changes[0] && { id: changes[0].id, hasRuns: false, job: undefined };
}

/** The route's address with each required parameter, or `null` if there is no value for one. */
function fillIn(path: RoutePath, values: Values): string | null {
  const required = Object.entries(ROUTES[path].query.shape).flatMap(([name, field]) =>
    field.safeParse(undefined).success ? [] : name,
  );
  if (required.some((name) => values[name] == null)) return null;
  const inQuery = required.filter((name) => !path.includes(`{${name}}`));
  return withQuery(
    path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(String(values[name]))),
    Object.fromEntries(inQuery.map((name) => [name, values[name]])),
  );
}
