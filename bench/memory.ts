import path from "node:path";
import { formatCount } from "@/lib/base/format";
import { startGcs } from "../tests/support/gcs-stand-in";
import { writeConformanceRuns, writeLinkedRuns, writeSmallRuns } from "./buckets";
import type { Row } from "./row";
import { timedSync } from "./timed-sync";

const LARGE_RUNS = 150;
const SMALL_RUNS = 1000;
const LIMIT_MIB = 400;
/** A longer process lets its heap grow somewhat before it collects, whatever it holds. */
const FLAT = 1.25;

export async function benchMemory(folder: string): Promise<Row[]> {
  const inFolder = (name: string) => path.join(folder, name);
  writeLinkedRuns(inFolder("large-10"), 10 * LARGE_RUNS, writeConformanceRuns(inFolder("large-1"), LARGE_RUNS));
  writeSmallRuns(inFolder("small-1"), SMALL_RUNS);
  writeSmallRuns(inFolder("small-10"), 10 * SMALL_RUNS);
  const gcs = await startGcs({ root: folder });

  async function measure(what: string, size: string, runs: number, sourceOf: (bucket: string) => string): Promise<Row> {
    async function peakAt(times: number) {
      const bucket = `${size}-${times}`;
      const call = {
        source: sourceOf(bucket),
        database: inFolder(`${bucket}.db`),
        adds: times * runs,
        gcsUrl: gcs.url,
      };
      return (await timedSync(call)).peakMib;
    }
    const [few, many] = [await peakAt(1), await peakAt(10)];
    return {
      work: `Peak memory, ingesting ${formatCount(10 * runs)} ${what}`,
      measured: `${many.toFixed(0)} MiB`,
      baseline: `${few.toFixed(0)} MiB for ${formatCount(runs)} runs`,
      target: `under ${LIMIT_MIB} MiB, and ${FLAT} times that`,
      met: Math.max(few, many) < LIMIT_MIB && many <= FLAT * few,
    };
  }
  try {
    return [
      await measure("conformance runs from a directory", "large", LARGE_RUNS, inFolder),
      await measure("runs of 50 tests over HTTP", "small", SMALL_RUNS, (bucket) => `gs://${bucket}`),
    ];
  } finally {
    await gcs.close();
  }
}
