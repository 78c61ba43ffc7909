import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import yauzl, { type ZipFile } from "yauzl";
import { formatCount } from "@/lib/base/format";
import { KIB, LIMITS, mebibytes } from "@/lib/base/limits";
import { isProblem, messageOf, Problem } from "@/lib/base/problem";
import { textOf, tooLarge } from "../../parse/bytes";
import { readReports, type ReadableFile, type Report } from "../../parse/junit";
import { isJUnitPath } from "../bucket";
import type { Api } from "./api";
import { withDownload } from "./downloads";

const ZIP_MARK = "PK";
const XML = /\.xml(\.gz)?$/i;
/** The root element comes within so many characters. */
const HEAD = 8 * KIB;

/** The JUnit files in an artifact, which is a zip or a single file. Nothing is unpacked to disk. Throws a Problem, worded
 * to follow the artifact's name, if the artifact is at fault. */
export async function readArtifact(
  api: Api,
  { path, name, size }: { path: string; name: string; size: number },
  casesAlready = 0,
) {
  if (size > LIMITS.artifactBytes) throw tooLarge(LIMITS.artifactBytes);
  return withDownload(api, path, LIMITS.artifactBytes, (file) => readDownload(file, name, casesAlready));
}

async function readDownload(file: string, name: string, casesAlready: number): Promise<Report[]> {
  if (!(await isZip(file))) {
    const only: ReadableFile = { path: name, size: 0, read: (consume) => consume(createReadStream(file)) };
    return readReports((await isJUnit(only)) ? [only] : [], casesAlready);
  }
  let zip: ZipFile | undefined;
  try {
    zip = await yauzl.openPromise(file, { autoClose: false });
    const files = [];
    for (const xml of await listXml(zip, name))
      if (isJUnitPath(xml.path.slice(name.length)) || (await isJUnit(xml))) files.push(xml);
    return await readReports(files, casesAlready);
  } catch (cause) {
    if (isProblem(cause)) throw cause;
    throw new Problem("broken-file", `is a damaged zip file (${messageOf(cause).slice(0, 80)})`, { cause });
  } finally {
    zip?.close();
  }
}

async function isZip(file: string): Promise<boolean> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(ZIP_MARK.length)).finally(() => handle.close());
  return buffer.toString() === ZIP_MARK;
}

/** The library refuses an entry that unpacks to more than its stated size. */
async function listXml(zip: ZipFile, artifact: string): Promise<ReadableFile[]> {
  if (zip.entryCount > LIMITS.artifactFiles)
    throw new Problem("over-limit", `is over the limit of ${formatCount(LIMITS.artifactFiles)} files`);
  const files: ReadableFile[] = [];
  let size = 0;
  for await (const entry of zip.eachEntry()) {
    if (!XML.test(entry.fileName)) continue;
    if ((size += entry.uncompressedSize) > LIMITS.artifactBytes)
      throw new Problem("over-limit", `is over the limit of ${mebibytes(LIMITS.artifactBytes)} of XML`);
    files.push({
      path: `${artifact}/${entry.fileName}`,
      size: entry.uncompressedSize,
      read: async (consume) => consume(await zip.openReadStreamPromise(entry)),
    });
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Artifacts hold other XML too, such as coverage, and JUnit files go by any name. */
function isJUnit(file: ReadableFile): Promise<boolean> {
  return file.read(async (bytes) => {
    let head = "";
    for await (const text of textOf(bytes, LIMITS.junitBytes)) if ((head += text).length > HEAD) break;
    return (
      /^\s*</.test(head) && /^<testsuites?$/.test(/<[A-Za-z][\w:-]*/.exec(head.replace(/<!--.*?-->/gs, ""))?.[0] ?? "")
    );
  });
}
