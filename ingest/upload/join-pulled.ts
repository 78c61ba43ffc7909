import type { Config } from "@/lib/config";
import type { Upload } from "@/lib/contracts/upload";
import type { Database } from "@/lib/db/client";
import { findPulledAt, findUploadParts } from "@/lib/db/uploads";
import type { Labels } from "@/lib/domain/run/run";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { howItFailed } from "../parse/how-it-failed";
import { excessOfReports, type Report } from "../parse/junit";
import { summariseReports } from "../parse/merge-tests";
import { countFiles } from "../sources/pipelines/read-attempt";
import type { RunMask } from "../store/mask-runs";
import { saveRuns, type SaveResult } from "../store/save-runs";
import { CaseCatalogue } from "../store/test-cases";
import { findSameRuns } from "./same-run";
import { packReport, sortParts, unpackReport } from "./stored-report";

/** Adds an upload's files to the run that was pulled for it, or gives `null` if no run surely is. The CI system's own
 * result stands, and so do tests that came from there. */
export async function joinPulledRun(
  db: Database,
  upload: Upload,
  parts: ReadonlyMap<string, Report>,
  config: Config,
  mask: RunMask,
) {
  if (!upload.url) return null;
  const pulled = (await findPulledAt(db, upload.url)).map((row) => ({
    row,
    ...{ job: row.formerJob ?? row.job.name, labels: row.labels as Labels, url: row.url, result: row.result },
    ...{ pipelineUrl: row.path, startedAt: row.at.getTime(), finishedAt: row.finishedAt?.getTime() ?? null },
  }));
  const sent = { job: upload.job, labels: upload.label, url: upload.url, result: null, finishedAt: null };
  const { same, isSure } = findSameRuns(sent, pulled);
  if (!isSure) return null;
  const { row, job, labels, result, startedAt, finishedAt } = same[0]!;
  const receipt = (status: SaveResult) => ({ status, filedAs: row.job.name, buildId: row.buildId });

  const detail = await db.runDetail.findUnique({
    where: { runId: row.id },
    select: { isDropped: true, reports: true },
  });
  if (detail?.isDropped) return receipt("unchanged");
  const held = new Map((await findUploadParts(db, row.id)).map(({ hash, report }) => [hash, unpackReport(report)]));
  const fresh = [...parts].filter(([hash]) => !held.has(hash));
  const { reports, log } = sortParts(new Map([...held, ...fresh]));
  const hasOwnTests = ((detail?.reports ?? []) as unknown[]).length > sortParts(held).reports.length;
  if (fresh.length === 0 || hasOwnTests || excessOfReports(reports)) return receipt("unchanged");
  await db.uploadPart.createMany({
    data: fresh.map(([hash, report]) => ({ runId: row.id, hash, report: packReport(report) })),
  });
  // The sync that brings its result reads these files too.
  if (result === null) return receipt("updated");

  const told = (await db.failure.findFirst({ where: { runId: row.id, caseId: null } }))?.message;
  const hasLog = row.fileCount > countFiles(sortParts(held).reports.length, false);
  const run = { result, startedAt, finishedAt, timeoutSeconds: null, ...summariseReports(reports, result) };
  const failed = howItFailed(
    { ...run, timedOut: row.failureKind === "timeout" },
    {},
    { tail: log ?? "", timedOut: false },
  );
  const {
    buildId,
    type,
    repo,
    branch,
    pull,
    commit,
    head,
    required,
    context,
    rerunCommand,
    description,
    url,
    synthetic,
  } = row;
  const record: RunRecord = {
    ...{ job, buildId, origin: "api", at: startedAt, labels, batch: [], url, synthetic },
    ...{ type, repo, branch, pull, commit, head, required, context, rerunCommand, description },
    ...run,
    ...failed,
    ...(failed.failureText !== null &&
      failed.failureText !== run.failureText &&
      told &&
      (hasLog || !log) && { failureText: told }),
    stored: {
      ...{ bucket: row.bucket!, path: row.path!, fingerprint: row.fingerprint!, settled: row.settled },
      fileCount: countFiles(reports.length, hasLog),
    },
  };
  const aliases = { [job]: row.job.name };
  return receipt((await saveRuns(db, [record], { ...config, aliases }, new CaseCatalogue(), mask)).get(record)!);
}
