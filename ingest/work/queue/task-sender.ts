import type { WorkerUtils } from "graphile-worker";
import type { Pool } from "pg";
import { loadConfig } from "@/lib/config";
import { messageOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import { log } from "@/lib/base/log";
import type { Task } from "../task";
import { keyOfTask } from "../task-key";
import { MAX_ATTEMPTS, openPool, openQueue, PRIORITY, queueOfJob } from "./queue";

const RETRY_DELAY = 5 * SECOND;

/** Puts a server's tasks on the queue, and holds them while the database is down. */
export class TaskSender {
  private pool: Pool | undefined;
  private readonly unsent = new Map<string, Task>();
  private queue: WorkerUtils | undefined;
  private sending = Promise.resolve();
  private retry: NodeJS.Timeout | undefined;

  constructor(private readonly url: string) {}

  add(task: Task): void {
    this.unsent.set(keyOfTask(task), task);
    if (!this.retry) this.flush();
  }

  async stop(): Promise<void> {
    await this.sending;
    clearTimeout(this.retry);
    await this.pool?.end();
  }

  private flush(): void {
    this.retry = undefined;
    this.sending = this.sending.then(() => (this.retry ? undefined : this.send()));
  }

  private async send(): Promise<void> {
    try {
      this.pool ??= await openPool(this.url);
      this.queue ??= await openQueue(this.pool);
      for (const [key, task] of this.unsent) {
        // The key merges it with a repeat that waits, but not with one that has started and may have looked too soon.
        await this.queue.addJob("task", task, {
          jobKey: `task ${key}`,
          jobKeyMode: "preserve_run_at",
          queueName: task.sync ? queueOfJob(task.sync.job, loadConfig()) : "pulls",
          priority: PRIORITY.task,
          maxAttempts: MAX_ATTEMPTS,
        });
        this.unsent.delete(key);
      }
    } catch (error) {
      log.warn(`A task could not be queued, and will be tried again: ${messageOf(error)}`);
      this.retry = setTimeout(() => this.flush(), RETRY_DELAY);
    }
  }
}
