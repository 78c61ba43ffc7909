import { distinct, groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { database, inChunks, writeTransaction, type Database } from "@/lib/db/client";
import { hasRunsOnGitHub } from "@/lib/db/github/readings";
import { findJobsStamp } from "@/lib/db/jobs";
import { shareCommit } from "@/lib/db/runs";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { refreshJobs } from "../store/refresh-jobs";
import { keepHostIn, repoNamer, repoWithHost } from "../store/repo-names";

/** The setting that holds a hash of the jobs as they were when namesakes were last looked for. */
const TOLD_APART = "namesakesToldApartAt";
const HOSTED = { repo: true, url: true, synthetic: true } as const;
const MOST_JOBS = 500;

type Job = { id: number; source: string | null };
const idsOf = (jobs: readonly Job[]) => jobs.map(({ id }) => id);

/** Each host numbers its own PRs, so a GitLab project whose path is also another host's gets its host before that path.
 * A mirror, which has no merge requests or tests the other's commits, stays one repo with its original, whose changes
 * are judged on its jobs too. Returns a warning for each that is renamed. */
export async function tellNamesakesApart(): Promise<string[]> {
  const db = await database();
  const jobs = await db.job.findMany({
    where: { repo: { not: null } },
    select: { id: true, repo: true, source: true },
    orderBy: { id: "asc" },
  });
  const shared = [...groupBy(jobs, ({ repo }) => repo!.toLowerCase())].filter(([, all]) =>
    all.some(({ source }) => source !== all[0]!.source),
  );
  if (shared.length === 0) return [];
  // A job gets its source at the end of a sync, which changes no version.
  const stamp = shortHash([await findJobsStamp(), shared]);
  if (stamp === (await readSetting(db, TOLD_APART))) return [];
  const warnings: string[] = [];
  for (const [path, all] of shared) {
    const projects: { name: string; own: Job[] }[] = [];
    for (const [source, own] of groupBy(all, ({ source }) => source)) {
      const name = source?.toLowerCase().endsWith(`/${path}`) && (await findGitLabName(db, own, path));
      if (name) projects.push({ name, own });
    }
    if (projects.length === 0) continue;
    const others = all.filter((job) => !projects.some(({ own }) => own.includes(job)));
    const hosts = distinct(projects.map(({ name }) => name.toLowerCase())).length;
    if (hosts === 1 && !(await hasRunsOnGitHub(idsOf(others)))) continue;
    for (const { name, own } of projects) {
      const where = { jobId: { in: idsOf(own).slice(0, MOST_JOBS) }, origin: "api", pull: { not: null } } as const;
      if (!(await db.run.findFirst({ where, select: { id: true } }))) continue;
      const rest = all.filter((job) => !own.includes(job));
      if (await shareCommit(idsOf(own), idsOf(rest))) continue;
      await writeTransaction((tx) => rename(tx, name, all));
      warnings.push(
        `Another host also has a repo ${path}, so the GitLab project is now ${name}. Name it so in changes and links.`,
      );
    }
  }
  await writeTransaction((tx) => writeSetting(tx, TOLD_APART, stamp));
  return warnings;
}

async function findGitLabName(db: Database, [job]: readonly Job[], path: string): Promise<string | null> {
  const run = await db.run.findFirst({ where: { jobId: job!.id }, orderBy: { at: "desc" }, select: HOSTED });
  return run?.repo?.toLowerCase() === path ? repoWithHost(run) : null;
}

async function rename(db: Database, name: string, jobs: readonly Job[]): Promise<void> {
  await keepHostIn(db, name);
  const repoOf = await repoNamer(db);
  const runs = await inChunks(idsOf(jobs), (ids) =>
    db.run.findMany({
      where: { jobId: { in: ids }, url: { contains: "/-/" } },
      select: { id: true, jobId: true, ...HOSTED },
    }),
  );
  const moved = runs.filter((run) => repoOf(run) !== run.repo);
  for (const [repo, own] of groupBy(moved, repoOf))
    await inChunks(own, (some) =>
      db.run.updateMany({ where: { id: { in: some.map(({ id }) => id) } }, data: { repo } }).then(() => []),
    );
  await refreshJobs(
    db,
    moved.map(({ jobId }) => jobId),
  );
}
