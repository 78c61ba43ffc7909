import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Command } from "commander";
import { summaryInWords } from "@/ingest/work/rounds";
import { disconnect } from "@/lib/db/client";
import type { Listen } from "@/server/serve";
import { examples, hostOption, portOption } from "./options";
import { setUpService } from "./setup";
import { syncWithBar } from "./sync";
import { tell, tellTroubles } from "./terminal";

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("serve a synthetic project from a database of its own; needs no network")
    .addOption(portOption())
    .addOption(hostOption())
    .addHelpText("after", examples("demo --port 3001"))
    .action(async (listen: Listen) => {
      const folder = await mkdtemp(path.join(tmpdir(), "flakeproof-demo-"));
      try {
        tell("Writing a synthetic Prow bucket. Every run in it is invented.");
        const { storeDemoIssues, writeDemo } = await import("@/ingest/demo");
        const now = Date.now();
        const { configPath } = await writeDemo(folder, now);
        Object.assign(process.env, {
          FLAKEPROOF_CONFIG: configPath,
          DATABASE_URL: `file:${path.join(folder, "demo.db")}`,
          FLAKEPROOF_TOKEN: "",
          FLAKEPROOF_WEBHOOK_SECRET: "",
        });
        const config = await setUpService();
        await storeDemoIssues(now);
        const summary = await syncWithBar(config.sources, config);
        tellTroubles(summary);
        tell(summaryInWords(summary));
        const stopJudging = await (await import("@/server/judging-thread")).startJudgingThread();
        await (await import("@/server/serve")).serve(listen).finally(stopJudging);
      } finally {
        await disconnect();
        await rm(folder, { recursive: true, force: true });
      }
    });
}
