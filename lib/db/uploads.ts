import type { Labels } from "@/lib/domain/run/run";
import { database, inChunks, type Database } from "./client";

/** The runs with this build ID that are filed under one of these names, or that an alias has moved from `listedAs`. */
export async function findUploadedBuilds(db: Database, buildId: string, listedAs: string, filedAs: string) {
  const runs = await db.run.findMany({
    where: { buildId, OR: [{ job: { name: { in: [listedAs, filedAs] } } }, { formerJob: listedAs }] },
    include: { job: { select: { name: true } } },
  });
  const builds = [];
  // Prisma would ask for several relations at once, which a transaction's one connection cannot take.
  for (const run of runs) {
    const where = { runId: run.id };
    const uploads = await db.uploadPart.findMany({ where, select: { hash: true } });
    const detail = await db.runDetail.findUnique({ where, select: { isDropped: true } });
    builds.push({ ...run, uploads, detail });
  }
  return builds;
}

export const findUploadParts = (db: Database, runId: number) => db.uploadPart.findMany({ where: { runId } });

/** The uploaded runs that link to a page of this project, however its name is spelt. */
export async function findUploadsUnder(projectUrl: string) {
  const db = await database();
  const runs = await db.run.findMany({
    where: { origin: "upload", url: { startsWith: `${new URL(projectUrl).origin}/` } },
    select: {
      ...{ id: true, jobId: true, formerJob: true, labels: true, url: true, result: true, finishedAt: true },
      job: { select: { name: true } },
      detail: { select: { isDropped: true } },
    },
  });
  return runs
    .filter(({ url }) => url!.toLowerCase().startsWith(`${projectUrl.toLowerCase()}/`))
    .map(({ id, jobId, job, formerJob, labels, url, result, finishedAt, detail }) => ({
      ...{ id, jobId, job: formerJob ?? job.name, labels: labels as Labels, url: url!, result },
      finishedAt: finishedAt?.getTime() ?? null,
      isDropped: detail?.isDropped ?? false,
    }));
}

export type LinkedUpload = Awaited<ReturnType<typeof findUploadsUnder>>[number];

export const findPulledBuilds = (db: Database, home: string, buildIds: readonly string[]) =>
  inChunks(buildIds, (ids) =>
    db.run.findMany({
      where: { buildId: { in: ids }, origin: "api", bucket: home },
      select: { id: true, jobId: true },
    }),
  );

/** The pulled runs that have this link, or whose pipeline has. Only the jobs of its project are searched. */
export async function findPulledAt(db: Database, link: string) {
  const [, project] = /^(.+)\/(?:actions\/runs|-\/jobs|-\/pipelines)\/\d/.exec(link) ?? [];
  if (!project) return [];
  const jobs = await db.job.findMany({ where: { repo: { not: null } }, select: { id: true, repo: true } });
  const own = jobs.filter(({ repo }) => project.toLowerCase().endsWith(`/${repo!.toLowerCase()}`));
  const page = { endsWith: link.slice(project.length) };
  return inChunks(own, (some) =>
    db.run.findMany({
      where: { jobId: { in: some.map(({ id }) => id) }, origin: "api", OR: [{ url: page }, { path: page }] },
      include: { job: { select: { name: true } } },
    }),
  );
}
