import { writeFileSync } from "node:fs";
import path from "node:path";
import { syncSources } from "@/ingest/sync/sync";
import { formatCount } from "@/lib/base/format";
import { HOUR } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { disconnect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import type { Row } from "./row";

const RUNS = 1000;
const LEGS = ["ubuntu", "macos", "windows"];
/** As many as the board draws beside a failing job. */
const NEWEST = 14;
const PERSONAL_HOUR = 5000;

interface StandIn {
  link: string;
  env: Record<string, string>;
  requests: { path: string }[];
  quota: { limit: number };
  github: { pulls: Map<number, object> };
  addRun(run: object): { id: number; jobs: { id: number }[] };
  close(): Promise<unknown>;
}

/** The tests' helpers have no types, so the compiler is not led to them. */
const support = (name: string) => import(`../tests/support/${name}.ts`);

/** Requests for a synthetic repo: a matrix of three, every second run on a fork's PR, and every tenth with a failed leg. */
async function measure(folder: string, hasJUnit: boolean): Promise<Row> {
  const [{ startActions }, { junitOf, zipOf }] = await Promise.all([support("actions-stand-in"), support("ci-server")]);
  const ci: StandIn = await startActions("acme/widget");
  ci.quota.limit = 10 * PERSONAL_HOUR;
  const runs = Array.from({ length: RUNS }, (_, index) => {
    const pull = index % 2 === 1 ? Math.ceil(index / 8) : null;
    if (pull) ci.github.pulls.set(pull, { headBranch: `fix-${pull}`, fork: "ann/widget" });
    const jobs = LEGS.map((os) => {
      const fails = os === "macos" && index % 10 === 0;
      const artifacts = hasJUnit
        ? { [`junit-${os}`]: zipOf({ "junit.xml": junitOf({ starts: !fails || "boom" }) }) }
        : {};
      return { name: `test (${os})`, conclusion: fails ? "failure" : "success", log: "Error: boom", artifacts };
    });
    const fields = pull && { event: "pull_request", branch: `fix-${pull}`, headRepo: "ann/widget" };
    return ci.addRun({ at: Date.now() - (2 + 2 * index) * HOUR, jobs, ...fields });
  });

  const file = path.join(folder, `${hasJUnit}.yaml`);
  writeFileSync(file, JSON.stringify({ sources: [{ url: ci.link, synthetic: true }] }));
  const before = { ...process.env };
  Object.assign(process.env, ci.env, { FLAKEPROOF_CONFIG: file, DATABASE_URL: `file:${file}.db` });
  try {
    await migrate(path.join(import.meta.dirname, "../prisma"));
    const sync = () => syncSources(loadConfig().sources, loadConfig());
    const { complete, added } = await sync();
    const paths = ci.requests.splice(0).map((request) => request.path);
    await sync();
    // A run is read once the sync has moved on to those after it, four at a time.
    const untilRead = (count: number) => {
      const newest = new Set(runs.slice(0, count).map(({ id }) => `/repos/acme/widget/actions/runs/${id}/jobs`));
      const last = paths.findLastIndex((one) => newest.has(one));
      return paths.flatMap((one, index) => (index > last && one.endsWith("/jobs") ? index : []))[3] ?? paths.length;
    };
    const [failing, month] = [untilRead(2 * NEWEST), untilRead(30 * 12)];
    return {
      work: `Requests to GitHub for ${formatCount(RUNS)} synthetic workflow runs of 3 legs, ${hasJUnit ? "each leg with" : "without"} JUnit`,
      measured: `${formatCount(failing)} until each series has its ${NEWEST} newest runs, ${formatCount(month)} until the board has its 30 days, ${formatCount(paths.length)} in all; ${ci.requests.length} when idle`,
      baseline: `A personal token has ${formatCount(PERSONAL_HOUR)} an hour`,
      target: "The board within that hour, and 5 or fewer when idle",
      met: complete && added === RUNS * LEGS.length && month <= PERSONAL_HOUR && ci.requests.length <= 5,
    };
  } finally {
    await Promise.all([disconnect(), ci.close()]);
    for (const name of Object.keys(process.env)) if (!(name in before)) delete process.env[name];
    Object.assign(process.env, before);
  }
}

export async function benchPulled(folder: string): Promise<Row[]> {
  return [await measure(folder, false), await measure(folder, true)];
}
