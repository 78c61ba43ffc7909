import type { Command } from "commander";
import { configForDatabase } from "@/ingest/sync/built-in";
import { TASK_EVENT, type Task } from "@/ingest/work/task";
import { setPolling } from "@/lib/base/polling";
import { SECOND } from "@/lib/base/time";
import { currentContext } from "@/lib/config/context";
import { databaseLocation } from "@/lib/db/location";
import { NO_RETENTION } from "@/lib/render/words/sync-words";
import type { Listen } from "@/server/serve";
import { basePathOption, examples, hostOption, portOption } from "./options";
import { setUpService } from "./setup";

const RECHECK_BUILT_IN = 3 * SECOND;

export function addServe(program: Command): void {
  program
    .command("serve")
    .description("serve the dashboard and the API, and sync in the background")
    .addOption(portOption())
    .addOption(hostOption())
    .addOption(basePathOption())
    .option("--no-sync", "do not poll the sources: serve what is stored, and what the webhook announces")
    .addHelpText("after", examples("serve", "serve --host 0.0.0.0 --port 8080 --no-sync"))
    .action(async ({ sync, ...listen }: Listen & { sync: boolean }) => {
      await setUpService();
      // Loaded here, so that other commands start without them.
      const [
        { serve },
        { log, logTroubles },
        { startBackground },
        { keepTidy, tidyOffThread },
        { startJudgingThread },
      ] = await Promise.all([
        import("@/server/serve"),
        import("@/lib/base/log"),
        import("@/ingest/work/background"),
        import("@/ingest/derive/keep-tidy"),
        import("@/server/judging-thread"),
      ]);
      const stopJudging = await startJudgingThread();
      // If the database takes no writes, it is served as it is, and keepTidy says why.
      logTroubles({ warnings: await tidyOffThread(currentContext()).catch(() => []) });
      // Such a server may be looking at a backup, so it drops nothing by itself.
      if (!sync && currentContext().config.retentionDays !== undefined) log.info(NO_RETENTION);
      const location = databaseLocation();
      const sender =
        location.dialect === "postgresql"
          ? new (await import("@/ingest/work/queue/task-sender")).TaskSender(location.url)
          : null;
      setPolling(sync);
      await serve(listen, () => {
        let background = sync ? startBackground({ polls: true }) : undefined;
        process.on(TASK_EVENT, (task: Task) =>
          (sender ?? (background ??= startBackground({ polls: false }))).add(task),
        );
        const stopTidying = keepTidy();
        // Uploads can make an empty database another project's while it is being served.
        const recheck = setInterval(() => configForDatabase().catch(() => {}), RECHECK_BUILT_IN);
        return async () => {
          clearInterval(recheck);
          await Promise.all([stopTidying(), sender?.stop(), background?.stop()]);
        };
      }).finally(stopJudging);
    });
}
