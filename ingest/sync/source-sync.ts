import { messageOf } from "@/lib/base/problem";
import type { Config } from "@/lib/config";
import type { RunRecord } from "@/lib/domain/run/run-record";
import type { Intake, JobScore } from "../sources/source";
import { RunWriter } from "../store/run-writer";
import type { SaveResult } from "../store/save-runs";
import type { Progress } from "../store/sync-state";

/** Takes the runs of one source into the database, and keeps the score. */
export class SourceSync implements Intake, Progress {
  runsDone = 0;
  runsFound = 0;
  isPaused = false;
  silentSince: Date | null = null;
  onWritten: Intake["onWritten"];
  readonly counts = { added: 0, updated: 0, unchanged: 0, failed: 0 };
  readonly jobs = new Map<string, JobScore>();
  private readonly writer: RunWriter;

  constructor(
    readonly config: Config,
    readonly options: Intake["options"],
    readonly notePrivate: () => Promise<void>,
  ) {
    this.writer = new RunWriter(config, (record, result) => this.noteWritten(record, result));
  }

  job(name: string): JobScore {
    if (!this.jobs.has(name)) this.jobs.set(name, { error: null, notStored: new Set() });
    return this.jobs.get(name)!;
  }

  store(record: RunRecord): Promise<void> {
    return this.writer.add(record);
  }

  flush(): Promise<void> {
    return this.writer.flush();
  }

  noteFailed({ job, buildId }: { job: string; buildId: string }, error: unknown): void {
    this.runsDone++;
    this.counts.failed++;
    this.job(job).notStored.add(buildId);
    this.job(job).error ??= `Build ${buildId} was not stored. ${messageOf(error)} The next sync tries it again.`;
  }

  private noteWritten(record: RunRecord, result: SaveResult | Error): void {
    this.onWritten?.(record, result);
    if (result instanceof Error) return this.noteFailed(record, result);
    this.runsDone++;
    this.counts[result]++;
    if (result === "unchanged") return;
    for (const warning of record.warnings) this.options.onWarning(`${record.job} build ${record.buildId}: ${warning}`);
  }
}
