import { MIB } from "@/lib/base/limits";
import { isProblem } from "@/lib/base/problem";
import { casesIn, type Report } from "../../parse/junit";
import { PAGE_SIZE, unlessGone } from "../pipelines/api";
import { readArtifact } from "../pipelines/artifact-files";
import { once } from "../pipelines/once";
import { artifactsSchema, type Artifact } from "./answers";
import { findOwners } from "./artifact-owner";
import type { Access } from "./ending";
import { resultOf, type StartedJob } from "./jobs";

const NAMED_FOR_TESTS = /junit|test|result|report|surefire|xml/i;
const NAMED_FOR_OTHER = /cover|digest|dist\b|wheel|binar|sbom|docker|image|pages/i;
/** An artifact whose name tells nothing is opened only up to this size. */
const SMALL = 16 * MIB;

const mayHoldTests = ({ name, size_in_bytes: size, expired }: Artifact) =>
  !expired && (NAMED_FOR_TESTS.test(name) || (size <= SMALL && !NAMED_FOR_OTHER.test(name)));

/** Reads the JUnit in workflow runs' artifacts, for the job that can be told to have made them. */
export function testsReader({ api, base, hasToken, without }: Access) {
  // One request shows all of a repo's artifacts if it has few, which spares one for each run.
  const listAll = once(async () => {
    const askedAt = Date.now();
    const page = await api
      .page(`${base}/actions/artifacts`, artifactsSchema, { per_page: PAGE_SIZE })
      .catch(unlessGone(403));
    const isWhole = page && !page.hasMore && page.items.every(({ workflow_run }) => workflow_run?.id);
    return isWhole ? { artifacts: page.items, askedAt } : null;
  });

  async function listOf(runId: number, jobs: readonly StartedJob[]): Promise<Artifact[]> {
    const all = await listAll();
    if (all && jobs.every(({ completed_at }) => (completed_at ?? Infinity) < all.askedAt))
      return all.artifacts.filter(({ workflow_run }) => workflow_run?.id === runId);
    return (
      (await api.all(`${base}/actions/runs/${runId}/artifacts`, artifactsSchema).catch(without("artifacts"))) ?? []
    );
  }

  async function read({ id, name, size_in_bytes: size }: Artifact, casesAlready: number): Promise<Report[]> {
    const path = `${base}/actions/artifacts/${id}/zip`;
    return (await readArtifact(api, { path, name, size }, casesAlready).catch(without("artifacts"))) ?? [];
  }

  return (runId: number, jobs: readonly StartedJob[]) => {
    const listOwned = once(async () =>
      (await listOf(runId, jobs)).filter(mayHoldTests).map((artifact) => ({ artifact, ...findOwners(artifact, jobs) })),
    );
    return async (job: StartedJob) => {
      const [reports, warnings]: [Report[], string[]] = [[], []];
      for (const { artifact, owners, isNamed } of hasToken ? await listOwned() : []) {
        if (!owners.includes(job)) continue;
        if (owners.length > 1) {
          if (resultOf(job) === "failed" && NAMED_FOR_TESTS.test(artifact.name))
            warnings.push(
              `The artifact ${artifact.name} may be another job's, so it was not read. Put the job's name and its leg in the artifact's.`,
            );
          continue;
        }
        try {
          const found = await read(
            artifact,
            reports.reduce((sum, report) => sum + casesIn(report), 0),
          );
          // A job that gathers the others' reports passes, whatever they hold.
          const isGathered =
            !isNamed &&
            resultOf(job) === "passed" &&
            found.some(({ failed }) => failed > 0) &&
            jobs.some((other) => resultOf(other) === "failed" && other.run_attempt === job.run_attempt);
          if (!isGathered) reports.push(...found);
        } catch (error) {
          if (!isProblem(error, "broken-file", "over-limit")) throw error;
          warnings.push(`The artifact ${artifact.name} ${error.message}. None of its tests were read.`);
        }
      }
      return { reports, warnings };
    };
  };
}
