import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { KIB, LIMITS } from "@/lib/base/limits";
import { isProblem } from "@/lib/base/problem";
import { readBuildLog, type BuildLog } from "../../parse/build-log";
import { capped, textOf } from "../../parse/bytes";
import type { Api } from "./api";

const LONGEST_LINE = 64 * KIB;

/** Streams a download to a temporary file, for what cannot be read in one pass from its start. */
export async function withDownload<T>(api: Api, from: string, limit: number, read: (file: string) => Promise<T>) {
  const folder = await mkdtemp(path.join(tmpdir(), "flakeproof-"));
  const file = path.join(folder, "download");
  try {
    await api.download(from, ({ body }) => pipeline(capped(body, limit), createWriteStream(file)));
    return await read(file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** How one CI system marks up a job's log. Each is used for one log. */
export interface LogFormat {
  /** Sees every line first, to find the step that failed. */
  scan(line: string, index: number): void;
  /** A line as its job printed it, or `null` if it is not of the failed step's output. */
  clean(line: string, index: number): string | null;
}

/** The output of the step that failed. */
export async function readStepLog(api: Api, from: string, format: LogFormat): Promise<BuildLog> {
  async function read(file: string) {
    let index = 0;
    for await (const lines of linesIn(file)) for (const line of lines) format.scan(line, index++);
    async function* cleaned() {
      let index = 0;
      for await (const lines of linesIn(file)) {
        const kept = lines.flatMap((line) => format.clean(line, index++) ?? []);
        if (kept.length > 0) yield Buffer.from(`${kept.join("\n")}\n`);
      }
    }
    return readBuildLog({ path: "Its log", size: 0, read: (consume) => consume(cleaned()) });
  }
  return withDownload(api, from, LIMITS.buildLogBytes, read).catch((error: unknown) => {
    if (!isProblem(error, "broken-file", "over-limit")) throw error;
    return { tail: "", timedOut: false, warning: `Its log ${error.message}. The run was read without it.` };
  });
}

async function* linesIn(file: string): AsyncGenerator<string[]> {
  let rest = "";
  for await (const chunk of textOf(createReadStream(file), LIMITS.buildLogBytes)) {
    const lines = (rest + chunk).split(/\r*\n/);
    rest = lines.pop()!.slice(0, LONGEST_LINE);
    yield lines;
  }
  if (rest) yield [rest];
}
