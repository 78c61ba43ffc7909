import type { Database } from "./client";

/** The runs with this build ID that are filed under one of these names, or that an alias has moved from `listedAs`. */
export const findUploadedBuilds = (db: Database, buildId: string, listedAs: string, filedAs: string) =>
  db.run.findMany({
    where: { buildId, OR: [{ job: { name: { in: [listedAs, filedAs] } } }, { formerJob: listedAs }] },
    include: {
      job: { select: { name: true } },
      uploads: { select: { hash: true } },
      detail: { select: { list: { select: { hash: true } } } },
    },
  });

export const findUploadParts = (db: Database, runId: number) => db.uploadPart.findMany({ where: { runId } });
