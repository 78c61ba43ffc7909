import type { Database } from "./client";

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
