import type { Command } from "commander";
import { disconnect } from "@/lib/db/client";
import { databaseLocation } from "@/lib/db/location";
import { Problem } from "@/lib/base/problem";
import { stopSignal } from "@/lib/base/stop-signal";
import { setUpService } from "./setup";

export function addWorker(program: Command): void {
  program
    .command("worker")
    .description("take sync work from the PostgreSQL queue, beside any number of servers and other workers")
    .action(async () => {
      if (databaseLocation().dialect !== "postgresql") {
        throw new Problem(
          "bad-config",
          'A worker takes its work from a queue in PostgreSQL, and this database is SQLite. Set DATABASE_URL to postgres://…, or use "flakeproof serve" or "flakeproof sync --watch", which need no queue.',
        );
      }
      const stopped = stopSignal();
      await setUpService();
      await disconnect();
      const background = (await import("@/ingest/work/background")).startBackground({ polls: true });
      await stopped;
      await background.stop();
    });

  // What `serve` and `worker` start as their background process.
  program
    .command("background", { hidden: true })
    .option("--polls")
    .action(async ({ polls = false }: { polls?: boolean }) =>
      (await import("@/ingest/work/background-main")).runBackground({ polls }),
    );
}
