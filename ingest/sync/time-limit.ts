import { setMaxListeners } from "node:events";
import { Problem } from "@/lib/base/problem";

/** Stops the sync of one source. Its clock runs only during `run`, since sources are opened long before their turn. */
export class TimeLimit {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;

  constructor(private readonly url: string) {
    // Every request under way listens to it.
    setMaxListeners(0, this.signal);
  }

  async run(time: number, work: () => Promise<void>): Promise<void> {
    const message = `The sync of ${this.url} stopped at its time limit. The next sync goes on from there.`;
    // Readers take this code for a failed fetch, so no run is stored with a part missing.
    const stop = () => this.controller.abort(new Problem("source-unavailable", message));
    const timer = time < Infinity ? setTimeout(stop, Math.max(0, time)) : undefined;
    try {
      await work();
    } catch (error) {
      throw this.signal.aborted ? this.signal.reason : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
