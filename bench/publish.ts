import { execFile } from "node:child_process";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { formatCount } from "@/lib/base/format";
import { DAY, HOUR, SECOND } from "@/lib/base/time";
import { disconnect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { storeProject } from "./pages-database";
import { inventProject } from "./pages-project";
import { ROOT } from "./pages-server";
import type { Row } from "./row";

/** The size of 90 days of Cluster API Provider Azure. */
const SIZE = { repos: 1, jobs: 60, runs: 5000, runsPerPull: 20, failures: 2000, commonErrors: 300, span: 90 * DAY };
const [MAX_SECONDS, MAX_MEGABYTES] = [180, 200];

/** Times the built command with its default limits, from its start to its end. */
export async function benchPublish(folder: string): Promise<Row[]> {
  const environment = { ...process.env };
  const site = path.join(folder, "site");
  try {
    const project = inventProject(Date.now() - HOUR, SIZE);
    process.env.DATABASE_URL = `file:${path.join(folder, "publish.db")}`;
    process.env.FLAKEPROOF_CONFIG = path.join(folder, "flakeproof.yaml");
    writeFileSync(process.env.FLAKEPROOF_CONFIG, JSON.stringify(project.config));
    await migrate(path.join(ROOT, "prisma"));
    await storeProject(project).finally(disconnect);

    const start = performance.now();
    const command = [path.join(ROOT, "dist/cli.js"), "publish", site, "--url", "https://example.org/some/repo"];
    await promisify(execFile)(process.execPath, command);
    const seconds = (performance.now() - start) / SECOND;
    const names = readdirSync(site, { recursive: true, encoding: "utf8" });
    const files = names.map((name) => statSync(path.join(site, name))).filter((stats) => stats.isFile());
    const megabytes = files.reduce((sum, { size }) => sum + size, 0) / 1e6;
    const pages = names.filter((name) => name.endsWith(".html")).length;
    return [
      {
        work: `Publish ${formatCount(SIZE.runs)} runs of ${SIZE.jobs} jobs`,
        measured: `${seconds.toFixed(0)} s`,
        baseline: `${formatCount(pages)} pages`,
        target: `under ${MAX_SECONDS} s`,
        met: seconds < MAX_SECONDS,
      },
      {
        work: "That site's size",
        measured: `${megabytes.toFixed(0)} MB`,
        baseline: `${formatCount(files.length)} files`,
        target: `under ${MAX_MEGABYTES} MB`,
        met: megabytes < MAX_MEGABYTES,
      },
    ];
  } finally {
    for (const name of ["DATABASE_URL", "FLAKEPROOF_CONFIG"]) delete process.env[name];
    Object.assign(process.env, environment);
  }
}
