import { loadConfig } from "../config";
import type { Paging } from "../contracts/common";
import { listChanges } from "./changes";
import { rankErrors } from "./errors";
import { getHealth } from "./health";
import { listJobs } from "./jobs";
import { paged } from "./paging";
import { jobsOf, loadScope } from "./scope";

const TOP_ERRORS = 5;
const MAX_CHANGES = 50;

export async function getHome(paging: Paging) {
  const jobs = (await listJobs({ limit: Infinity })).items;
  const live = jobs.filter(({ stale, runs }) => !stale && runs > 0);
  // A job that has stopped costs nothing now, unless such jobs are all there is.
  const counted = new Set((live.length > 0 ? live : jobs).map(({ name }) => name));
  const scopes = await loadScope(
    (await jobsOf(undefined)).filter(({ name }) => counted.has(name)),
    {},
  );
  const { target } = loadConfig();
  return {
    target,
    sources: (await getHealth()).sources.filter(({ configured }) => configured),
    totals: {
      jobs: jobs.length,
      live: live.length,
      belowTarget: jobs.filter(({ name, window }) => counted.has(name) && (window.rate ?? 1) < target).length,
    },
    errors: (await rankErrors(scopes, { limit: TOP_ERRORS })).items,
    changes: (await listChanges({ limit: MAX_CHANGES })).items,
    jobs: paged(jobs, paging),
  };
}
