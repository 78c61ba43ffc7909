import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { isBuildLogPath } from "@/ingest/sources/bucket";
import { formatCount } from "@/lib/base/format";
import { currentContext } from "@/lib/config/context";
import { DEFAULT_CONFIG } from "@/lib/config/default";
import { database, disconnect } from "@/lib/db/client";
import { getHome } from "@/lib/reports/board/home";
import { getChangeView } from "@/lib/reports/change/change-view";
import { startGcs, type GcsRequest } from "../tests/support/gcs-stand-in";
import { writeCapzBucket } from "./capz-bucket";
import type { Row } from "./row";
import { timedCommand } from "./timed-sync";

/** The sync is held this often, in requests, and the pages are read. */
const LOOK_EVERY = 1000;
/** Longer than a sync keeps a run before it stores it. */
const SETTLE = 700;

/** What must equal its value after the whole sync. Left out are when an error was first seen, which any older run
 * can move, and presubmits whose pod never started, which count in no rate and are found last. */
async function readPages() {
  const context = currentContext();
  const home = await getHome(context, { limit: 100 });
  const { change } = await getChangeView(context, { id: "ha-management-cluster", limit: 100 });
  const counts = ({ passed, failed }: { passed: number; failed: number }) => [passed, failed];
  return {
    board: {
      summary: home.summary,
      failing: home.failing,
      recovered: home.recovered,
      outages: home.outages,
      stoppedTests: home.stoppedTests,
      errors: [home.errors, home.newErrors, home.returned].map((errors) =>
        errors.map(({ id, title, state, runs, jobs }) => ({ id, title, state, runs, jobs })),
      ),
      rates: home.jobRows.rows.map((row) => [row.job, counts(row)]),
    },
    change: {
      overall: change.overall,
      jobs: change.comparisons.map(({ job, verdict, summary, before, after, now }) => {
        return { job, verdict, summary, sides: [before, after, now].map(counts) };
      }),
    },
  };
}

const megabytesOf = (requests: readonly GcsRequest[]) => requests.reduce((sum, { bytes = 0 }) => sum + bytes, 0) / 1e6;
const costOf = (requests: readonly GcsRequest[]) =>
  `${formatCount(requests.length)} requests, ${formatCount(Math.round(megabytesOf(requests)))} MB`;

export async function benchFirstSync(folder: string): Promise<Row[]> {
  const bucket = writeCapzBucket(folder);
  const [config, file] = [path.join(folder, "flakeproof.yaml"), path.join(folder, "capz.db")];
  writeFileSync(config, DEFAULT_CONFIG);
  const environment = { ...process.env };
  Object.assign(process.env, { DATABASE_URL: `file:${file}`, FLAKEPROOF_CONFIG: config });

  const looks: { requests: number; pages: Awaited<ReturnType<typeof readPages>> }[] = [];
  async function look(requests: number) {
    const countRuns = async () => (await database()).run.count();
    for (let stored = -1; stored !== (stored = await countRuns());) await sleep(SETTLE);
    looks.push({ requests, pages: await readPages() });
  }
  let held = Promise.resolve();
  const gcs = await startGcs({
    root: folder,
    faults: ({ number }) =>
      number > 1 && number % LOOK_EVERY === 1 ? (held = held.then(() => look(number - 1))) : held,
  });
  try {
    const { printed } = await timedCommand(["sync"], { database: file, config, gcsUrl: gcs.url });
    assert.equal(printed.added, bucket.runs);
    await look(gcs.requests.length);
  } finally {
    await gcs.close();
    await disconnect();
    process.env = environment;
  }

  const all = gcs.requests;
  function pageRow(work: string, page: "board" | "change", share: number): Row {
    const lastWrong = looks.findLastIndex(({ pages }) => !isDeepStrictEqual(pages[page], looks.at(-1)!.pages[page]));
    const needed = all.slice(0, looks[lastWrong + 1]!.requests);
    return {
      work,
      measured: costOf(needed),
      baseline: `${costOf(all)} in all`,
      target: `within ${100 * share}% of the requests`,
      met: needed.length <= share * all.length,
    };
  }
  const logs = all.filter(({ kind, name }) => kind === "read" && isBuildLogPath(path.basename(name)));
  const wholeLogs = logs.reduce((sum, { name }) => sum + statSync(path.join(bucket.folder, name)).size, 0) / 1e6;
  return [
    pageRow(`First sync of ${formatCount(bucket.runs)} runs, until the HA page is right`, "change", 0.25),
    pageRow("The same, until the board is right", "board", 0.5),
    {
      work: "Logs fetched in that sync",
      measured: `${formatCount(Math.round(megabytesOf(logs)))} MB`,
      baseline: `${formatCount(Math.round(wholeLogs))} MB if read whole`,
      target: "less",
      met: megabytesOf(logs) < wholeLogs,
    },
  ];
}
