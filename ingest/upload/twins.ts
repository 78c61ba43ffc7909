import { groupBy } from "@/lib/base/collections";
import { database, writeTransaction } from "@/lib/db/client";
import { deleteRuns } from "@/lib/db/forget";
import { findPulledBuilds, findUploadParts, findUploadsUnder, type LinkedUpload } from "@/lib/db/uploads";
import { once } from "../sources/pipelines/once";
import type { Attempt } from "../sources/pipelines/pipeline";
import { refreshJobs } from "../store/refresh-jobs";
import { findSameRuns } from "./same-run";
import { sortParts, unpackReport } from "./stored-report";

/** Keeps a run that is both uploaded and pulled from being stored twice. The pulled one stays, with the upload's files,
 * so that its job has one name and one set of legs. An upload that cannot be divided stays in place of its runs. */
export class UploadedTwins {
  /** By the pulled run's build ID. */
  private readonly twins = new Map<string, LinkedUpload[]>();
  private readonly covered = new Set<string>();
  private readonly toDelete: string[] = [];
  private readonly toAbsorb: Attempt[] = [];

  constructor(
    private readonly projectUrl: string,
    private readonly home: string,
  ) {}

  private readonly load = once(async () =>
    groupBy(await findUploadsUnder(this.projectUrl), ({ url }) => url.toLowerCase()),
  );

  /** Takes all the attempts of one pipeline. */
  async match(attempts: readonly Attempt[]): Promise<void> {
    const byLink = await this.load();
    const links = new Set(attempts.flatMap(({ url, pipelineUrl }) => [url.toLowerCase(), pipelineUrl.toLowerCase()]));
    for (const upload of [...links].flatMap((link) => byLink.get(link) ?? [])) {
      const { same } = findSameRuns(upload, attempts);
      const [only] = same;
      if (same.length > 1 || upload.isDropped) {
        for (const { buildId } of same) this.covered.add(buildId);
        this.toDelete.push(...same.map(({ buildId }) => buildId));
      } else if (only?.result) {
        this.twins.set(only.buildId, [...(this.twins.get(only.buildId) ?? []), upload]);
      }
    }
  }

  has({ buildId }: Attempt): boolean {
    return this.twins.has(buildId);
  }

  standsFor({ buildId }: Attempt): boolean {
    return this.covered.has(buildId) && !this.twins.has(buildId);
  }

  /** What was uploaded for a run, including what its stored self has taken over. */
  async read({ buildId }: Attempt, storedId: number | undefined) {
    const db = await database();
    const parts = [];
    for (const id of [...(this.twins.get(buildId) ?? []).map(({ id }) => id), ...(storedId ? [storedId] : [])])
      parts.push(...(await findUploadParts(db, id)).filter(({ report }) => report.length > 0));
    return sortParts(new Map(parts.map(({ hash, report }) => [hash, unpackReport(report)])));
  }

  noteRead(attempt: Attempt): void {
    if (this.has(attempt)) this.toAbsorb.push(attempt);
  }

  /** Call it once the runs that were read are written. */
  async absorb(isStored: (attempt: Attempt) => boolean): Promise<void> {
    const absorbing = this.toAbsorb.splice(0).filter(isStored);
    const covered = this.toDelete.splice(0).filter((buildId) => !this.twins.has(buildId));
    if (absorbing.length + covered.length === 0) return;
    await writeTransaction(async (db) => {
      const gone: { id: number; jobId: number }[] = await findPulledBuilds(db, this.home, covered);
      for (const { buildId } of absorbing) {
        const [pulled] = await findPulledBuilds(db, this.home, [buildId]);
        if (!pulled) continue;
        // On GitLab the two can have one name and one ID, and then the pulled run has replaced the upload already.
        for (const twin of this.twins.get(buildId)!.filter(({ id }) => id !== pulled.id)) {
          const held = (await findUploadParts(db, pulled.id)).map(({ hash }) => hash);
          await db.uploadPart.updateMany({
            where: { runId: twin.id, hash: { notIn: held } },
            data: { runId: pulled.id },
          });
          gone.push(twin);
        }
      }
      await deleteRuns(
        db,
        gone.map(({ id }) => id),
        [],
      );
      await refreshJobs(
        db,
        gone.map(({ jobId }) => jobId),
      );
    });
  }
}
