import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import pLimit from "p-limit";
import type { Piscina } from "piscina";
import { KIB, MIB } from "@/lib/base/limits";
import { SECOND } from "@/lib/base/time";
import type { Bytes } from "./bytes";
import { readFirst, type FirstReader, type ReadableFile, type Reading, type Usage } from "./junit";
import type { Answer, Task } from "./junit-worker";

/** The build puts it beside the CLI. Run from source, there is none, and files are parsed on the main thread. */
const WORKER = path.join(import.meta.dirname, "junit-worker.js");
/** More would outrun the one thread that stores their results. */
const THREADS = Math.min(availableParallelism(), 4);
/** A smaller file is parsed in less time than it takes to hand over. */
const MIN_FILE = 128 * KIB;
/** A file is held whole until a thread is free, so a larger one is streamed on the main thread. */
const MAX_FILE = 8 * MIB;
const FILES_HELD = 6;
/** Starting the threads costs about as much as parsing this. */
const WORTH_STARTING = 16 * MIB;
/** A quarter of the usual size: what a parser allocates is mostly dead by the next element. */
const YOUNG_HEAP_MB = 12;
/** Far more than a thread needs. V8 lets a heap with a limit below 2 GiB grow by half or so, and any other fourfold. */
const OLD_HEAP_MB = 512;
const IDLE_TIME = 5 * SECOND;

const held = pLimit(FILES_HELD);
let pool: Promise<Piscina<Task, Answer>> | undefined;

async function startPool() {
  const { Piscina } = await import("piscina");
  return new Piscina<Task, Answer>({
    filename: WORKER,
    minThreads: 0,
    maxThreads: THREADS,
    // A thread has its next file at hand while the main one is busy storing.
    concurrentTasksPerWorker: FILES_HELD,
    idleTimeout: IDLE_TIME,
    recordTiming: false,
    atomics: "disabled",
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB, maxOldGenerationSizeMb: OLD_HEAP_MB },
  });
}

/** A reader for one sync, which turns to worker threads once it has met enough JUnit to repay their start. */
export function threadedReader(): FirstReader {
  if (THREADS < 2 || !existsSync(WORKER)) return readFirst;
  let bytesMet = 0;
  // Shared with the threads and used again, since a buffer for each file would pile up until they next collect.
  const spareMemory: Uint8Array[] = [];
  return (file, before) => {
    const fits = file.size >= MIN_FILE && file.size <= MAX_FILE;
    if (!fits || (bytesMet += file.size) < WORTH_STARTING) return readFirst(file, before);
    return held(readInThread, file, before, spareMemory);
  };
}

async function readInThread(file: ReadableFile, before: Usage, spareMemory: Uint8Array[]): Promise<Reading> {
  const memory = spareMemory.pop() ?? new Uint8Array(new SharedArrayBuffer(MAX_FILE));
  try {
    const content = await (file.readInto?.(memory) ?? file.read((bytes) => fill(memory, bytes)));
    if (!content) return await readFirst(file, before);
    const threads = await (pool ??= startPool());
    return readingOf(await threads.run({ path: file.path, content, before }));
  } finally {
    spareMemory.push(memory);
  }
}

/** `null` if the file does not fit after all: a proxy may unpack an object that is listed by its compressed size. */
async function fill(memory: Uint8Array, bytes: Bytes): Promise<Uint8Array | null> {
  let size = 0;
  for await (const chunk of bytes) {
    if (size + chunk.length > memory.length) return null;
    memory.set(chunk, size);
    size += chunk.length;
  }
  return memory.subarray(0, size);
}

function readingOf({ report, cases, ...reading }: Answer): Reading {
  let [suite, classname] = ["", ""];
  const filledIn = cases.map((sent) => {
    suite = sent.suite ?? suite;
    classname = sent.classname ?? classname;
    return { ...sent, suite, classname };
  });
  return { ...reading, report: { ...report, cases: filledIn } };
}
