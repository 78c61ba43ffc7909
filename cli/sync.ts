import { SingleBar } from "cli-progress";
import { InvalidArgumentError, type Command } from "commander";
import { CONFIG_FILE, loadConfig, type Config, type SourceConfig } from "@/lib/config";
import { ASK_DOCTOR, isProblem, messageOf, Problem } from "@/lib/base/problem";
import { DAY, HOUR, MINUTE, parseSince, SECOND } from "@/lib/base/time";
import { stopSignal } from "@/lib/base/stop-signal";
import { sourceAt } from "@/ingest/sources/address";
import { syncSources, type SyncOptions, type SyncSummary } from "@/ingest/sync/sync";
import { stopWork } from "@/ingest/work/after-sync";
import { configuredSources, repeatRounds, runRound, summaryInWords } from "@/ingest/work/rounds";
import { examples, jobsOption } from "./options";
import { NOT_BUILT_INS, setUp } from "./setup";
import { EXIT, print, printJson, tell, tellTroubles } from "./terminal";

interface SyncFlags {
  jobs?: string[];
  since?: string;
  full?: boolean;
  timeLimit?: number;
  allowPause?: boolean;
  watch?: boolean;
  private?: boolean;
  json?: boolean;
}

export function addSync(program: Command): void {
  program
    .command("sync")
    .description("read new runs into the database")
    .argument(
      "[source...]",
      "gs:// or s3://bucket[/path], a Prow or gcsweb link, a GitHub repo, a GitLab project, or a directory; default: the config's sources",
    )
    .addOption(jobsOption())
    .option("--since <date|age>", "leave out older runs, as in 2026-06-01 or 30d", checkSince)
    .option("--full", "read every run again, and look again for presubmits that have no alias")
    .option("--time-limit <time>", "stop reading after this long, as in 15m; the next sync goes on", parseTimeLimit)
    .option("--allow-pause", "exit 0 if only the time limit or a rate limit left the sync incomplete")
    .option("--watch", "keep syncing, every syncMinutes")
    .option("--private", "use Google's or AWS's default credentials")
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
      if (chooseSources(named, flags, loadConfig()).length === 0)
        throw new Problem("bad-input", `There is nothing to sync. Name a source, or add one to ${CONFIG_FILE}.`);
      if (chooseSources(named, flags, await setUp()).length === 0) throw new Problem("bad-config", NOT_BUILT_INS);
      if (flags.watch) await watch(named, flags);
      const { complete, paused } = await syncOnce(named, flags);
      process.exitCode = complete || (paused && flags.allowPause) ? EXIT.done : EXIT.failed;
    });
}

function checkSince(value: string): string {
  if (parseSince(value, Date.now()) === null)
    throw new InvalidArgumentError("Write a date such as 2026-06-01, or an age such as 30d.");
  return value;
}

const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR };

function parseTimeLimit(value: string): number {
  const [, amount, unit = ""] = /^(\d*\.?\d+) ?([smh])$/.exec(value.trim()) ?? [];
  const time = Number(amount) * (UNITS[unit] ?? 0);
  if (!(time > 0 && time <= DAY))
    throw new InvalidArgumentError("Write a time of up to a day, such as 90s, 15m or 2h.");
  return time;
}

/** A named source is taken whole, but is reached and linked as the config says for the same place. */
export function chooseSources(named: readonly string[], flags: SyncFlags, config: Config): SourceConfig[] {
  const placeOf = (url: string) => sourceAt(url, config.sources).home;
  const configured = configuredSources(config).map((source) => ({ ...source, place: placeOf(source.url) }));
  const chosen = named.map((typed): SourceConfig => {
    const place = placeOf(typed);
    const twin = configured.find((source) => `${place}/`.startsWith(`${source.place}/`));
    return {
      url: typed.includes("://") ? typed : place,
      deck: twin?.deck,
      repo: twin?.repo,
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

async function syncOnce(named: readonly string[], flags: SyncFlags): Promise<SyncSummary> {
  const summary = await runRound((config) => syncWithBar(chooseSources(named, flags, config), config, flags));
  tellTroubles(summary);
  const hasFailed = !summary.complete && !summary.paused;
  if (hasFailed || summary.warnings.some((warning) => warning.includes("GitHub"))) tell(ASK_DOCTOR);
  if (flags.json) printJson(summary, flags.watch ? 0 : 2);
  else print(summaryInWords(summary));
  return summary;
}

export function syncWithBar(
  sources: readonly SourceConfig[],
  config: Config,
  { full, timeLimit }: SyncOptions = {},
): Promise<SyncSummary> {
  // It draws nothing unless standard error is a terminal.
  const bar = new SingleBar({
    format: "Syncing [{bar}] {value}/{total} runs",
    clearOnComplete: true,
    emptyOnZero: true,
    linewrap: true,
  });
  bar.start(0, 0);
  return syncSources(sources, config, {
    full,
    timeLimit,
    onSlow: (notice) => tell(process.stderr.isTTY ? `\n${notice}` : notice),
    onProgress(_, { runsDone, runsFound }) {
      bar.setTotal(runsFound);
      bar.update(runsDone);
    },
  }).finally(() => bar.stop());
}

function watch(named: readonly string[], flags: SyncFlags): Promise<never> {
  void stopSignal().then(stopWork);
  return repeatRounds(
    (isFirst) => syncOnce(named, { ...flags, full: flags.full && isFirst }),
    (error, isFirst) => {
      if (isFirst && isProblem(error, "bad-config")) throw error;
      tell(`Error: ${messageOf(error)}`);
    },
  );
}
