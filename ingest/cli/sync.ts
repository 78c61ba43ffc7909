import { setTimeout as sleep } from "node:timers/promises";
import { SingleBar } from "cli-progress";
import { InvalidArgumentError, type Command } from "commander";
import { CONFIG_FILE, loadConfig, type Config, type SourceConfig } from "@/lib/config";
import { formatCount, formatDuration, plural } from "@/lib/domain/format";
import { messageOf, Problem } from "@/lib/domain/problem";
import { MINUTE, parseSince } from "@/lib/domain/time";
import { parseAddress } from "../sources/address";
import { syncSources, type SyncSummary } from "../sync/sync";
import { examples, jobsOption } from "./options";
import { setUp } from "./setup";
import { EXIT, print, printJson, tell, tellTroubles } from "./terminal";

interface SyncFlags {
  jobs?: string[];
  since?: string;
  full?: boolean;
  watch?: boolean;
  private?: boolean;
  json?: boolean;
}

export function addSync(program: Command): void {
  program
    .command("sync")
    .description("read new runs into the database")
    .argument("[source...]", "gs://bucket[/path], a Prow or gcsweb link, or a directory; default: the config's sources")
    .addOption(jobsOption())
    .option("--since <date|age>", "leave out older runs, as in 2026-06-01 or 30d", checkSince)
    .option("--full", "read every run again, and look again for presubmits that have no alias")
    .option("--watch", "keep syncing, every syncMinutes")
    .option("--private", "use Google's default credentials")
    .option("--json", "print the summary as JSON")
    .addHelpText(
      "after",
      examples(
        "sync --since 30d",
        "sync gs://kubernetes-ci-logs --jobs 'periodic-cluster-api-e2e-*'",
        "sync ./copied-bucket",
      ),
    )
    .action(async (named: string[], flags: SyncFlags) => {
      const sources = chooseSources(named, flags, loadConfig());
      if (sources.length === 0)
        throw new Problem("bad-input", `There is nothing to sync. Name a source, or add one to ${CONFIG_FILE}.`);
      const summary = await syncOnce(sources, await setUp(), flags);
      if (flags.watch) await watch(named, flags, summary.complete);
      process.exitCode = summary.complete ? EXIT.done : EXIT.failed;
    });
}

function checkSince(value: string): string {
  if (parseSince(value, Date.now()) === null)
    throw new InvalidArgumentError("Write a date such as 2026-06-01, or an age such as 30d.");
  return value;
}

/** A named source is taken whole, but is reached and linked as the config says for the same place. */
function chooseSources(named: readonly string[], flags: SyncFlags, config: Config): SourceConfig[] {
  const placeOf = (url: string) => {
    const address = parseAddress(url, config.sources);
    return address.kind === "gcs" ? `gs://${address.bucket}` : address.path;
  };
  const configured = config.sources.map((source) => ({
    ...source,
    place: placeOf(source.url),
    since: source.since ?? config.since,
  }));
  const chosen = named.map((typed): SourceConfig => {
    const place = placeOf(typed);
    const twin = configured.find((source) => `${place}/`.startsWith(`${source.place}/`));
    return {
      url: typed.includes("://") ? typed : place,
      deck: twin?.deck,
      private: twin?.private ?? false,
      synthetic: twin?.synthetic ?? false,
    };
  });
  return (named.length > 0 ? chosen : configured).map((source) => ({
    ...source,
    jobs: flags.jobs ?? source.jobs,
    since: flags.since ?? source.since,
    private: flags.private ?? source.private,
  }));
}

export async function syncOnce(
  sources: readonly SourceConfig[],
  config: Config,
  { full, json, watch }: SyncFlags,
): Promise<SyncSummary> {
  // It draws nothing unless standard error is a terminal.
  const bar = new SingleBar({
    format: "Syncing [{bar}] {value}/{total} runs",
    clearOnComplete: true,
    emptyOnZero: true,
    linewrap: true,
  });
  bar.start(0, 0);
  const summary = await syncSources(sources, config, {
    full,
    onProgress(_, { runsDone, runsFound }) {
      bar.setTotal(runsFound);
      bar.update(runsDone);
    },
  }).finally(() => bar.stop());
  tellTroubles(summary);
  if (json) printJson(summary, watch ? 0 : 2);
  else print(summaryInWords(summary));
  return summary;
}

function summaryInWords({ complete, jobs, added, updated, unchanged, failed, seconds }: SyncSummary): string {
  const counts = `${plural(added, "run")} added, ${formatCount(updated)} updated, ${formatCount(unchanged)} unchanged`;
  const start = complete ? `Synced ${plural(jobs, "job")} in ${formatDuration(seconds)}` : "The sync is incomplete";
  return `${start}: ${counts}${failed > 0 ? `, ${formatCount(failed)} not stored` : ""}.`;
}

/** Reads the config anew each time, and outlasts any failure. The first retry after one comes sooner. */
async function watch(named: readonly string[], flags: SyncFlags, wasComplete: boolean): Promise<never> {
  let minutes = loadConfig().syncMinutes;
  for (let failures = wasComplete ? 0 : 1; ;) {
    await sleep((failures > 0 ? Math.min(minutes, 2 ** (failures - 1)) : minutes) * MINUTE);
    try {
      const config = loadConfig();
      minutes = config.syncMinutes;
      const { complete } = await syncOnce(chooseSources(named, flags, config), config, { ...flags, full: false });
      failures = complete ? 0 : failures + 1;
    } catch (error) {
      failures++;
      tell(`Error: ${messageOf(error)}`);
    }
  }
}
