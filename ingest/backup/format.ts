import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import { mebibytes, MIB } from "@/lib/base/limits";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";

/** A backup is gzipped JSON, one value a line: a header; for each table, its heading and then its rows as arrays;
 * and an end that counts the rows. */
export const FORMAT = "flakeproof-backup";
export const FORMAT_VERSION = 1;

/** How a value is written, whichever database it came from. A time is ISO 8601 and bytes are hex. JSON is its text,
 * so that JSON's null and SQL's stay apart. */
export const KINDS = ["text", "integer", "real", "boolean", "time", "json", "bytes"] as const;
export type Kind = (typeof KINDS)[number];

const headerSchema = z.object({
  format: z.literal(FORMAT),
  version: z.literal(FORMAT_VERSION),
  release: z.string(),
  createdAt: z.iso.datetime(),
  migrations: z.array(z.string()).min(1),
});
const headingSchema = z.object({
  table: z.string(),
  columns: z.array(z.object({ name: z.string(), kind: z.enum(KINDS) })),
  /** The highest ID that the table has given out, which a deleted row may have had. */
  lastId: z.int().min(0),
});
const endSchema = z.object({ rows: z.int() });

export type Header = z.infer<typeof headerSchema>;
export type Heading = z.infer<typeof headingSchema>;
export type End = z.infer<typeof endSchema>;

/** Twice the largest upload as hex, and below the longest string that Node can hold. */
const MAX_LINE = 256 * MIB;
const NEWLINE = 10;

/** Reads a backup from start to end, and names whatever is wrong with it as a file. */
export class BackupReader {
  private readonly lines: AsyncGenerator<string, void>;
  private isBackup = false;

  constructor(
    private readonly name: string,
    input: Readable,
  ) {
    this.lines = this.split(pipeline(input, createGunzip({ chunkSize: MIB / 16 }), () => {}));
  }

  async header(): Promise<Header> {
    const header = this.parse(await this.line(), z.looseObject({ format: z.literal(FORMAT), version: z.int() }));
    this.isBackup = true;
    if (header.version > FORMAT_VERSION) throw this.tooNew(`format ${header.version}`);
    return this.parse(JSON.stringify(header), headerSchema);
  }

  /** A row stays text, for the database to parse. */
  async next(): Promise<string | Heading | End> {
    const line = await this.line();
    return line.startsWith("[") ? line : this.parse(line, z.union([headingSchema, endSchema]));
  }

  /** Gzip's checksum comes last, so nothing that was read can be trusted before this. Gives the lines left over. */
  async drain(): Promise<number> {
    let left = 0;
    while (!(await this.lines.next()).done) left++;
    return left;
  }

  damaged(why: string, cause?: unknown): Problem {
    const what = this.isBackup
      ? `is damaged: ${why}. Use another copy.`
      : 'is not a flakeproof backup. Name a file as "flakeproof backup" wrote it, still compressed.';
    return this.refusal(what, cause);
  }

  tooNew = (sign: string): Problem => this.refusal(`is from a newer flakeproof: it has ${sign}. Upgrade first.`);

  private refusal = (what: string, cause?: unknown) =>
    new Problem("broken-file", `${this.name} ${what} Nothing was restored.`, { cause });

  private cutShort = (cause?: unknown) => this.refusal("is cut short. Copy it again, or use another backup.", cause);

  private async line(): Promise<string> {
    const { done, value } = await this.lines.next();
    if (done) throw this.isBackup ? this.cutShort() : this.damaged("it is empty");
    return value;
  }

  private parse<Value>(line: string, schema: z.ZodType<Value>): Value {
    try {
      return schema.parse(JSON.parse(line));
    } catch (cause) {
      throw this.damaged("a line is not what a backup holds", cause);
    }
  }

  /** Not readline, which sets no limit and also ends a line at characters that JSON may hold. */
  private async *split(chunks: AsyncIterable<Buffer>): AsyncGenerator<string, void> {
    let pieces: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of chunks) {
        let start = 0;
        for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
          yield Buffer.concat([...pieces, chunk.subarray(start, end)]).toString();
          [pieces, size] = [[], 0];
        }
        pieces.push(chunk.subarray(start));
        size += chunk.length - start;
        if (size > (this.isBackup ? MAX_LINE : MIB))
          throw this.damaged(`a row is over the limit of ${mebibytes(MAX_LINE)}`);
      }
    } catch (cause) {
      if (isProblem(cause)) throw cause;
      const code = systemCodeOf(cause);
      if (code === "Z_BUF_ERROR") throw this.cutShort(cause);
      if (code?.startsWith("Z_") && /header check/.test(messageOf(cause))) throw this.damaged("it is not gzip", cause);
      // Damage near the start can stop gzip before it has given the first line.
      if (code?.startsWith("Z_")) throw this.refusal(`is damaged: ${messageOf(cause)}. Use another copy.`, cause);
      throw this.refusal(`could not be read: ${messageOf(cause)}.`, cause);
    }
  }
}
