import { readFileSync } from "node:fs";
import { readReports } from "@/ingest/parse/junit";
import { summariseReports } from "@/ingest/parse/merge-tests";
import { chunksOf } from "./bytes";

const inChunks = (path, content, size?) => ({
  path,
  size: Buffer.byteLength(content),
  read: (consume) => consume(chunksOf(content, size)),
});

/** One file, read as a sync or an upload reads it. */
export const readJUnit = async (content, chunkSize?) =>
  (await readReports([inChunks("junit.xml", content, chunkSize)]))[0];

/** The reports, tests and warnings of a run whose files, by path, are these. */
export const readRunFiles = async (files, result: "passed" | "failed" = "failed") =>
  summariseReports(await readReports(Object.entries(files).map(([path, content]) => inChunks(path, content))), result);

export const fixture = (name) => readFileSync(new URL(`../fixtures/${name}.xml`, import.meta.url));
