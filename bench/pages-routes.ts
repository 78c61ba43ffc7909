import { seeded } from "@/ingest/demo/random";
import { DAY, toIso } from "@/lib/base/time";
import { withQuery, type Query } from "@/lib/contracts/links";
import { TEST_KINDS } from "@/lib/domain/failure/test-history";
import { SIZE, type Project } from "./pages-project";

export const HEALTH = "/api/v1/health";

export type Routes = Record<string, Record<string, () => string>>;

const api = (path: string, query?: Query) => withQuery(`/api/v1${path}`, query);

/** For each page, a function for each call behind it, which gives a new address every time. Jobs, errors and tests are
 * drawn by their runs and failures, so the busiest come up most. */
export function routesOf({ now, runs, runsOfJob, failures, config }: Project, seed: number): Routes {
  const random = seeded(seed);
  const run = () => random.pick(runs);
  const presubmits = runs.filter(({ pull }) => pull !== null);
  const failure = () => random.pick(failures);
  const job = () => run().job.name;
  const change = () => random.pick(config.changes);
  const moment = () => now - Math.round(random.between(0, SIZE.span));
  const sometimes = (query: Query) => (random.chance(0.5) ? query : {});
  const range = (from = moment()) => sometimes({ from: toIso(from), to: toIso(from + random.whole(1, 14) * DAY) });
  const ofRun = ({ job, buildId }: Project["runs"][number], between = "/") => `${job.name}${between}${buildId}`;
  const scope = () => sometimes({ repo: run().job.repo });
  const words = (text: string) => text.split(" ").slice(1, 4).join(" ");
  return {
    "home (HTML)": { "/": () => withQuery("/", scope()) },
    board: { "/board": () => api("/board", scope()) },
    "board of a past day": { "/board?asOf": () => api("/board", { ...scope(), asOf: toIso((now + moment()) / 2) }) },
    branch: { "/branches/{branch}": ({ job } = run()) => api(`/branches/${job.branch}`, { repo: job.repo }) },
    jobs: { "/jobs": () => api("/jobs", sometimes({ q: `synthetic-${random.whole(0, 9)}` })) },
    job: {
      "/jobs/{job}": () => api(`/jobs/${job()}`, range()),
      "/jobs/{job}/runs": () => api(`/jobs/${job()}/runs`, range()),
      "/jobs/{job}/changepoints": () => api(`/jobs/${job()}/changepoints`),
      "/jobs/{job}/durations": () => api(`/jobs/${job()}/durations`, range()),
      "/jobs/{job}/grid": () => api(`/jobs/${job()}/grid`, range()),
      "/errors?job": () => api("/errors", { job: job(), ...range() }),
      "/tests?job": () => api("/tests", { job: job(), ...range() }),
      "/variants?job": () => api("/variants", { job: job(), ...range() }),
    },
    run: { "/jobs/{job}/runs/{buildId}": () => api(`/jobs/${ofRun(failure().run, "/runs/")}`) },
    pull: {
      "/pulls/{org}/{repo}/{number}": ({ job, pull } = random.pick(presubmits)) => api(`/pulls/${job.repo}/${pull}`),
    },
    pattern: {
      "/pattern": (ofJob = runsOfJob.get(run().job)!) =>
        api("/pattern", { run: [ofJob[0]!, ofJob[1]!, random.pick(ofJob)].map((one) => ofRun(one)) }),
    },
    change: {
      "/changes/{id}": () => api(`/changes/${change().id}`),
      "/changes/{id}/runs": () => api(`/changes/${change().id}/runs`),
      "/changes/{id}/breakdown": ({ id, jobs } = change()) => api(`/changes/${id}/breakdown`, { job: jobs[0] }),
      "/compare": () => api("/compare", { job: job(), at: toIso(moment()) }),
    },
    "change of a past day": { "/changes/{id}?asOf": () => api(`/changes/${change().id}`, { asOf: toIso(moment()) }) },
    errors: { "/errors": () => api("/errors", { limit: 50, ...range() }) },
    error: {
      "/errors/{id}": () => api(`/errors/${failure().error.id}`),
      "/errors/{id}/runs": () => api(`/errors/${failure().error.id}/runs`),
    },
    tests: {
      "/tests": () => api("/tests", { limit: 50, ...range(), ...sometimes({ kind: random.pick(TEST_KINDS) }) }),
    },
    test: {
      "/tests/{id}": () => api(`/tests/${failure().test.testId}`),
      "/tests/{id}/runs": () => api(`/tests/${failure().test.testId}/runs`),
    },
    variants: {
      "/variants": () => api("/variants", { ...range(), ...sometimes({ job: `*-synthetic-${random.whole(0, 9)}-*` }) }),
      "/variants/runs": () => api("/variants/runs", { label: random.pick(["os=linux", "from=old"]), ...range() }),
    },
    search: {
      "/search": ({ error, test, run } = failure()) =>
        api("/search", { q: random.pick([words(error.title), words(test.name), run.buildId, `#${run.pull ?? 1}`]) }),
    },
  };
}

/** No answer is stored for the past, so its pages have no target but to hold up nobody. */
export const isOfToday = (page: string): boolean => !page.endsWith("of a past day");

/** For each kind of slow work, a function that gives a new address every time. */
export function slowCallsOf(project: Project): Record<string, () => string> {
  const routes = routesOf(project, 4);
  return {
    "past boards": routes["board of a past day"]!["/board?asOf"]!,
    searches: routes.search!["/search"]!,
    "CSV files": () => api("/variants/runs", { label: "os=linux", format: "csv" }),
  };
}

/** The most that a visitor can ask for: all of the history, in the longest pages, of the busiest job. */
export function greediestCalls({ now, runsOfJob }: Project): string[] {
  const job = [...runsOfJob].sort(([, a], [, b]) => b.length - a.length)[0]![0].name;
  const dates = { from: "2000-01-01", to: "2100-01-01" };
  const all = { ...dates, limit: 1000 };
  return [
    api("/errors", all),
    api("/tests", { ...all, kind: "intermittent" }),
    api("/variants", dates),
    api("/variants/runs", { ...all, label: "branch=main" }),
    api("/search", { q: "e" }),
    api(`/jobs/${job}/durations`, dates),
    api(`/jobs/${job}/grid`, { ...dates, rows: "all" }),
    api("/compare/breakdown", { ...dates, job, at: toIso(now - 7 * DAY) }),
  ];
}
