import { formatDate, plural } from "@/lib/base/format";
import { MIB } from "@/lib/base/limits";
import { compareBuildIds } from "@/lib/domain/run/build-id";
import { isJUnitPath, type FoundRun } from "../../bucket";
import { listRun, readRun, type ListedRun } from "../read-run";
import { failed, ok, warning, type Outcome } from "@/ingest/doctor/examination";

const MOST_JOBS = 3;
const MOST_RUNS = 4;
/** A run is read only so far, so that the answer comes in seconds on a slow line too. */
const MOST_BYTES = 8 * MIB;

const isFinished = ({ files }: ListedRun) => files.some(({ path }) => path === "finished.json");
const hasJUnit = ({ files }: ListedRun) => files.some(({ path }) => isJUnitPath(path));

/** A recent run of one of the first jobs that has any: if it can be, a finished one with JUnit. */
export async function chooseRun(
  jobs: ReadonlyMap<string, () => Promise<FoundRun[]>>,
): Promise<Outcome & { value?: ListedRun }> {
  const tried = [...jobs].slice(0, MOST_JOBS);
  for (const [job, list] of tried) {
    const runs = await list();
    if (runs.length === 0) continue;
    const newest = runs.toSorted((a, b) => compareBuildIds(b.buildId, a.buildId)).slice(0, MOST_RUNS);
    const listed = await Promise.all(newest.map(listRun));
    const finished = listed.filter(isFinished);
    return {
      ...ok(`${job} has ${plural(runs.length, "run")}.`),
      value: finished.find(hasJUnit) ?? finished[0] ?? listed[0],
    };
  }
  return warning(`No run was found of ${tried.map(([job]) => job).join(" or ")}. Try another job with --jobs.`);
}

/** Reads the run as a sync does, and stores nothing. Hands on its repo. */
export async function checkRun(run: ListedRun): Promise<Outcome & { value?: string }> {
  const name = `${run.job} build ${run.buildId}`;
  if (run.files.length === 0)
    return failed(
      `None of Prow's files was found for ${name}, at "${run.path}". Check that the source has Prow's layout.`,
    );
  let size = 0;
  const files = run.files.toSorted((a, b) => a.size - b.size).filter((file) => (size += file.size) <= MOST_BYTES);
  const { result, repo, at, tests, reports, warnings } = (await readRun({ ...run, files }, {}))!;
  const unread = run.files.length - files.length;
  const detail = [
    `${name} of ${formatDate(at)}: ${result ?? "no result yet"}, with ${plural(tests.length, "test")} in ${plural(reports.length, "JUnit file")}.`,
    ...(unread > 0 ? [`Not tried, to save time: ${plural(unread, "large file")}.`] : []),
    ...warnings.slice(0, 2),
  ].join(" ");
  return { ...(warnings.length > 0 ? warning(detail) : ok(detail)), value: repo ?? undefined };
}
