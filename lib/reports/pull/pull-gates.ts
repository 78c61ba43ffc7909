import { distinct, getOrMake, groupBy } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import { findHitsInPipelines, findPipelines } from "@/lib/db/pull-runs";
import { findRunsById, type StoredRun } from "@/lib/db/runs";
import { NO_TRACE, type Finding } from "@/lib/domain/pull/blame";
import { failuresBehind, isGate } from "@/lib/domain/pull/gate";
import { legOf } from "@/lib/domain/pull/revisions";
import { isCertain } from "@/lib/domain/pull/standing";
import { findingInWords } from "@/lib/render/words/blame-words";
import type { Judged } from "./pull-blame";
import type { Subject } from "./pull-series";

const keyOf = (run: StoredRun) => `${run.jobId} ${legOf(run)}`;
/** A retry's `at` is that of its job's first try. */
const startOf = ({ startedAt, at }: StoredRun) => startedAt ?? at;
const lastTries = (runs: readonly StoredRun[]) => [...groupBy(runs, keyOf).values()].map((tries) => tries.at(-1)!);

/** By ID, those of these runs that followed a failure in their pipeline, and whether that still stands. */
async function findFollowers(runs: readonly StoredRun[]): Promise<Map<number, { isWaiting: boolean }>> {
  const pipelineOf = await findPipelines(runs.flatMap(({ id, origin }) => (origin === "api" ? id : [])));
  const known = runs.filter(({ id }) => pipelineOf.has(id));
  const followers = new Map<number, { isWaiting: boolean }>();
  for (const pipeline of groupBy(known, ({ id }) => pipelineOf.get(id)!.name).values()) {
    const latest = lastTries(pipeline);
    for (const run of pipeline.filter(({ outcome }) => outcome === "failed")) {
      const earlier = pipeline.filter(
        (other) => other.jobId !== run.jobId && startOf(other) <= startOf(run) && !pipelineOf.get(other.id)!.isOptional,
      );
      const behind = new Set(failuresBehind(run, lastTries(earlier)).map(keyOf));
      const isWaiting = latest.some((other) => behind.has(keyOf(other)) && other.outcome !== "passed");
      if (behind.size > 0) followers.set(run.id, { isWaiting });
    }
  }
  return followers;
}

/** A run that may only pass on another's failure has the same error whatever caused that, so its error's past says
 * nothing of it. This takes back what was concluded from that. `runs` are the PR's, oldest first. */
export async function withGates(
  context: Context,
  { pull, asOf }: Subject,
  judged: ReadonlyMap<number, Judged>,
  runs: readonly StoredRun[],
) {
  const all = new Map(judged);
  const followers = await findFollowers(judged.size > 0 ? runs : []);
  const asked = new Map<string, Promise<boolean[]>>();
  async function followedElsewhere(jobId: number, errorId: string) {
    const jobIds = distinct(runs.map((run) => run.jobId));
    const { hits, around } = await findHitsInPipelines({ jobId, errorId, pull, asOf }, jobIds);
    const others = await findFollowers(await findRunsById(context, around));
    return hits.map((id) => others.has(id));
  }
  for (const run of runs) {
    const [found, follower] = [judged.get(run.id), followers.get(run.id)];
    if (!found || !follower || isCertain(found.blame.finding)) continue;
    const errorId = found.blame.errors[0]?.id ?? NO_TRACE;
    const elsewhere = await getOrMake(asked, `${run.jobId} ${errorId}`, () => followedElsewhere(run.jobId, errorId));
    if (isGate(found.blame.finding, elsewhere))
      all.set(run.id, asGate(run, found, { cause: "cant-tell", why: "after-failure", ...follower }));
  }
  return all;
}

function asGate(run: StoredRun, { blame, diagnosis }: Judged, finding: Finding): Judged {
  const said = { cause: finding.cause, evidence: findingInWords(finding) };
  return {
    blame: { finding, errors: blame.errors.map(({ id }) => ({ id, finding })) },
    diagnosis: { ...diagnosis, ...said, errors: diagnosis.errors.map((error) => ({ ...error, ...said, onset: null })) },
    findStanding: () => run.id,
  };
}
