import { plural } from "@/lib/base/format";
import { MIB } from "@/lib/base/limits";
import { isProblem } from "@/lib/base/problem";
import { peek, textOf } from "@/ingest/parse/bytes";
import { isBuildLogPath, isJUnitPath, RUN_MARKERS, type BucketObject } from "../../bucket";
import type { Listing, ListQuery, RemoteBucket } from "../remote/remote-bucket";
import { failed, notTried, ok, warning, type Outcome } from "@/ingest/doctor/examination";

const PAGES = 3;
const MOST_SNIFFED = 4;
const MOST_UNPACKED = 256 * MIB;
const LOSES_RUNS = "A sync would miss runs or files. Check any emulator or proxy in between, or else report it.";

const namesIn = ({ objects, folders }: Listing) => [...objects.map(({ name }) => name), ...folders].sort();

/** The first page that has anything, since a run can hold tens of thousands of artifacts. */
async function firstObjects(bucket: RemoteBucket, query: ListQuery): Promise<BucketObject[]> {
  for await (const { objects } of bucket.pages(query)) if (objects.length > 0) return objects;
  return [];
}

/** Lists a run's folder whole, in small pages, and from an offset. */
export async function checkPaging(open: (pageSize?: number) => RemoteBucket, path: string): Promise<Outcome> {
  const query = { prefix: `${path}/`, delimiter: "/" } as const;
  const whole = namesIn(await open().list(query));
  if (whole.length < 2) return notTried("The run has too few files to fill two pages.");
  const pages: string[][] = [];
  for await (const page of open(Math.ceil(whole.length / PAGES)).pages(query)) pages.push(namesIn(page));
  const lost = whole.find((name) => !pages.flat().includes(name));
  if (lost) return failed(`${lost} is missing when its folder is listed in small pages. ${LOSES_RUNS}`);

  // Services differ on whether the name at an offset is included, so the offset stops just short of one.
  const startOffset = whole.at(-1)!.slice(0, -1);
  const rest = namesIn(await open().list({ ...query, startOffset }));
  if (!rest.includes(whole.at(-1)!)) return failed(`A listing from an offset left out ${whole.at(-1)}. ${LOSES_RUNS}`);
  if (rest.some((name) => name < startOffset))
    return warning("The server ignores a listing's offset. Nothing is lost, but every sync lists every run again.");
  if (pages.length < 2) return notTried("The server would not send small pages. A listing from an offset is right.");
  return ok(`${plural(whole.length, "name")} came whole in ${plural(pages.length, "page")}, and an offset is obeyed.`);
}

const isRead = (name: string) => RUN_MARKERS.includes(name) || isBuildLogPath(name) || isJUnitPath(name);

/** Holds the glob with which a sync lists a run's files against listings without one. */
export async function checkGlobs(bucket: RemoteBucket, path: string): Promise<Outcome> {
  const prefix = `${path}/`;
  const [globbed, deep, top, ofNothing] = await Promise.all([
    bucket.listRunFiles(path),
    firstObjects(bucket, { prefix }),
    bucket.list({ prefix, delimiter: "/" }),
    firstObjects(bucket, { prefix, matchGlob: "**/{no-such-file,nor-this-one}" }),
  ]);
  const wanted = [...deep, ...top.objects].map(({ name }) => name).filter((name) => isRead(name.slice(prefix.length)));
  if (wanted.length === 0) return notTried("The run has no file for the glob to find.");
  const lost = wanted.find((name) => !globbed.some((object) => object.name === name));
  if (lost) return failed(`The glob for a run's files leaves out ${lost}. ${LOSES_RUNS}`);
  return ofNothing.length > 0
    ? warning("The server ignores globs. Nothing is lost, but a sync lists every artifact of every run.")
    : ok("The glob finds the run's files, and one that matches nothing finds none.");
}

/** Reads a gzipped file, which servers and proxies may unpack on the way. S3's listings do not say which those are. */
export async function checkGzip(bucket: RemoteBucket, path: string): Promise<Outcome> {
  const objects = (await firstObjects(bucket, { prefix: `${path}/` })).filter(({ size }) => size > 0 && size <= MIB);
  const isKnown = ({ name, isGzipEncoded }: BucketObject) => isGzipEncoded || name.endsWith(".xml.gz");
  const unknown = objects.filter(
    ({ name, isGzipEncoded }) => isGzipEncoded === undefined && isRead(name.slice(path.length + 1)),
  );
  for (const object of [...objects.filter(isKnown), ...unknown].slice(0, MOST_SNIFFED)) {
    try {
      const wasGzipped = await bucket.read(object, async (bytes) => {
        const { head, whole } = await peek(bytes, (chunks) => Buffer.concat(chunks).length > 1);
        for await (const text of textOf(whole, MOST_UNPACKED)) void text;
        return Buffer.concat(head).toString("hex", 0, 2) === "1f8b";
      });
      if (wasGzipped) return ok(`${object.name} came gzipped, and unpacks.`);
      if (object.isGzipEncoded)
        return warning(`${object.name} was unpacked on the way, so its checksum cannot be checked. Look for a proxy.`);
    } catch (error) {
      if (!isProblem(error, "broken-file", "over-limit")) throw error;
      return warning(`${object.name} ${error.message}. It came as listed, so the job that wrote it is at fault.`);
    }
  }
  return notTried("No small gzipped file was found in the run.");
}
