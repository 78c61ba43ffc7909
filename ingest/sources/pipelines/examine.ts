import { distinct } from "@/lib/base/collections";
import { formatDate, plural } from "@/lib/base/format";
import { failed, ok, warning, type Examination } from "../../doctor/examination";
import type { Selection } from "../source";
import type { Attempt, Pipeline, Project } from "./pipeline";
import { readAttempt } from "./read-attempt";

const MOST_PIPELINES = 3;
const CHECKS = ["project", "token", "listing", "jobs", "one run"];

/** Tries a project as a sync would, on a run that failed if there is one. `warnings` fills as the project is read. */
export async function examineProject<Own extends Pipeline>(
  exam: Examination,
  project: Project<Own>,
  { matches }: Selection,
  { ifEmpty, warnings }: { ifEmpty: string; warnings: string[] },
): Promise<void> {
  const skipAfter = (check: string) => exam.skip(CHECKS.slice(CHECKS.indexOf(check) + 1), `It needs the ${check}.`);
  const isThere = await exam.check("project", async () => {
    const privacy = (await project.isPublic())
      ? "public"
      : "private, so its runs go to no static site or public comment";
    return { ...ok(`${project.repo} is ${privacy}.`), value: true };
  });
  if (!isThere) return skipAfter("project");
  exam.note("token", project.hasToken ? ok("It is accepted.") : warning(project.tokenAdvice));

  const pipelines = await exam.check<Own[]>("listing", async () => {
    const found = (await project.list(undefined, 1)).items.filter(({ isIgnored }) => !isIgnored);
    return found[0]
      ? { ...ok(`The newest pipeline is of ${formatDate(found[0].at)}.`), value: found }
      : failed(ifEmpty);
  });
  if (!pipelines) return skipAfter("listing");

  const attempt = await exam.check<Attempt>("jobs", async () => {
    const chosen = pipelines.toSorted((a, b) => Number(b.hasFailed) - Number(a.hasFailed)).slice(0, MOST_PIPELINES);
    const all = (await Promise.all(chosen.map((pipeline) => project.listAttempts(pipeline)))).flat();
    const own = all.filter(({ job, names }) => [job, ...names].some(matches));
    const where = `in ${plural(chosen.length, "recent pipeline")}`;
    if (own.length === 0) return warning(`No job that the source follows was found ${where}. Check its jobs.`);
    const value = own.find(({ result }) => result === "failed") ?? own[0];
    return { ...ok(`Found ${plural(distinct(own.map(({ job }) => job)).length, "job")} ${where}.`), value };
  });
  if (!attempt) return skipAfter("jobs");

  await exam.check("one run", async () => {
    const run = await readAttempt(attempt, { bucket: project.url, fingerprint: "" });
    const troubles = [...warnings, ...run.warnings].slice(0, 2);
    const said = `${run.job} build ${run.buildId} of ${formatDate(run.at)}: ${run.result ?? "no result yet"}, with ${plural(run.tests.length, "test")}.`;
    return (troubles.length > 0 ? warning : ok)([said, ...troubles].join(" "));
  });
}
