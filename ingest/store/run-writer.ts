import { currentName, type Config } from "@/lib/config";
import { writeTransaction } from "@/lib/db/client";
import { withRulesInForce } from "@/lib/db/derived/state";
import { isProblem, messageOf, Problem } from "@/lib/base/problem";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { RunMask } from "./mask-runs";
import { saveRuns, type SaveResult } from "./save-runs";
import { CaseCatalogue } from "./test-cases";

/** A batch is small enough that other writers wait only briefly, and pages fill in as a sync goes. The heap grows to
 * four times what it holds, so few tests are held. */
const SYNC_BATCH = { runs: 200, tests: 8000, wait: 500 };
/** Each batch sums up all its jobs again, and an export may go through thousands of jobs by turns. */
export const IMPORT_BATCH = { runs: 5000, tests: 50_000, wait: 10_000 };
const MAX_TEXT = 8_000_000;
const PARTS_OF_REFUSED = 16;

/** Gathers runs into short transactions. Each run is stored whole or not at all. */
export class RunWriter {
  private readonly catalogue = new CaseCatalogue();
  private readonly mask = new RunMask();
  private queue = new Map<string, RunRecord>();
  private size = { tests: 0, text: 0 };
  private timer: NodeJS.Timeout | undefined;
  private writing = Promise.resolve();

  constructor(
    private readonly config: Config,
    private readonly onDone: (record: RunRecord, result: SaveResult | Problem) => void,
    private readonly batch = SYNC_BATCH,
  ) {}

  /** Resolves at once while there is room, and otherwise when the batch is written. */
  async add(record: RunRecord): Promise<void> {
    const key = `${record.buildId} ${currentName(record.job, this.config)}`;
    while (this.queue.has(key)) await this.flush();
    this.queue.set(key, record);
    this.size.tests += record.tests.length;
    this.size.text += record.tests.reduce((sum, { message }) => sum + (message?.length ?? 0), 0);
    this.timer ??= setTimeout(() => void this.flush(), this.batch.wait);
    if (this.queue.size >= this.batch.runs || this.size.tests >= this.batch.tests || this.size.text >= MAX_TEXT)
      await this.flush();
  }

  flush(): Promise<void> {
    const batch = [...this.queue.values()];
    clearTimeout(this.timer);
    [this.queue, this.size, this.timer] = [new Map(), { tests: 0, text: 0 }, undefined];
    return (this.writing = this.writing.then(() => this.write(batch)));
  }

  private async write(batch: RunRecord[]): Promise<void> {
    if (batch.length === 0) return;
    try {
      const results = await writeTransaction(async (db) =>
        saveRuns(db, batch, await withRulesInForce(db, this.config), this.catalogue, this.mask),
      );
      for (const [record, result] of results) this.onDone(record, result);
    } catch (cause) {
      this.catalogue.forget();
      // One run that the database refuses must not cost the others.
      if (batch.length === 1) return this.onDone(batch[0]!, databaseProblem(cause));
      const size = Math.ceil(batch.length / PARTS_OF_REFUSED);
      for (let start = 0; start < batch.length; start += size) await this.write(batch.slice(start, start + size));
    }
  }
}

export function databaseProblem(cause: unknown): Problem {
  if (isProblem(cause, "database")) return cause;
  // Prisma's message quotes the failing call; its last line is the reason.
  const reason = messageOf(cause).trim().split("\n").at(-1)?.slice(0, 300);
  return new Problem(
    "database",
    `The database refused a write (${reason}). Check that it is up and its disk has room.`,
    { cause },
  );
}
