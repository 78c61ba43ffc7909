import pLimit from "p-limit";
import { pMapIterable } from "p-map";
import { LIMITS, MIB } from "@/lib/base/limits";
import { tooLarge, type Bytes } from "./bytes";
import { readReport } from "./junit/read-report";
import { excessOf, refused, type Reading, type Report, type Usage } from "./junit/report";

export { casesIn, excessOfReports, type Reading, type Report, type Usage } from "./junit/report";

/** A file whose bytes may have to be fetched more than once. */
export interface ReadableFile {
  path: string;
  size: number;
  read<T>(consume: (bytes: Bytes) => Promise<T>): Promise<T>;
  /** Its last stored bytes, where they can be had alone. */
  readEnd?(length: number): Promise<Uint8Array | null> | undefined;
  /** As `Bucket.readInto`, where its bucket can. */
  readInto?(memory: Uint8Array): Promise<Uint8Array | null> | undefined;
}

const FILES_AT_ONCE = 8;
/** Many files are read side by side, so a large one is at first only measured. If it fits its run it is read again,
 * alone. A file that is over a limit thus never fills the memory. */
const SMALL_FILE = { cases: 10_000, text: 2 * MIB };
const ANY_FILE = { cases: Infinity, text: Infinity };
const oneAtATime = pLimit(1);

/** Reads a file for the first time, which only measures a large one. */
export type FirstReader = (file: ReadableFile, before: Usage) => Promise<Reading>;

export const readFirst: FirstReader = (file, before) => readFile(file, before, SMALL_FILE);
export const readFirstFrom = (path: string, bytes: Bytes, before: Usage) => readReport(path, bytes, before, SMALL_FILE);

/** Reads a run's JUnit files, in order. A file that is broken or over a limit is reported, and costs no other. */
export async function readReports(
  files: readonly ReadableFile[],
  casesAlready = 0,
  reader = readFirst,
): Promise<Report[]> {
  const atStart = { cases: casesAlready, text: 0 };
  const total = { ...atStart };
  const measure = async (file: ReadableFile) => ({ file, first: await reader(file, atStart) });
  const reports: Report[] = [];
  for await (const { file, first } of pMapIterable(files, measure, { concurrency: FILES_AT_ONCE })) {
    const excess = excessOf(first.used, total);
    let reading = excess ? refused(file.path, excess) : first;
    if (!reading.isWhole) reading = await oneAtATime(() => readFile(file, total, ANY_FILE));
    reports.push(reading.report);
    total.cases += reading.used.cases;
    total.text += reading.used.text;
  }
  return reports;
}

async function readFile(file: ReadableFile, before: Usage, keep: Usage): Promise<Reading> {
  if (file.size > LIMITS.junitBytes) return refused(file.path, tooLarge(LIMITS.junitBytes));
  return file.read((bytes) => readReport(file.path, bytes, before, keep));
}
