import type { PullName } from "@/lib/domain/run/pull";

/** Work that cannot wait for the next round. It only says where to look, so doing it twice or late does no harm. */
export interface Task {
  /** A job to sync first, from the configured source that has this URL. */
  sync?: { source: string; job: string };
  /** A PR to look up on GitHub again, and to comment on if its repo has opted in. */
  pull?: PullName;
}

/** An event on the process, because the server's bundles share no module with the command that serves them. */
export const TASK_EVENT = "flakeproof:task";

/** Hands a task to the server's background process. */
export const requestWork = (task: Task): void => void (process as NodeJS.EventEmitter).emit(TASK_EVENT, task);
