import { groupBy } from "@/lib/base/collections";
import { findPipelines } from "@/lib/db/pull-runs";
import type { StoredRun } from "@/lib/db/runs";
import type { Finding } from "@/lib/domain/pull/blame";
import { failuresBehind } from "@/lib/domain/pull/gate";
import { legOf } from "@/lib/domain/pull/revisions";
import { isCertain } from "@/lib/domain/pull/standing";
import { findingInWords } from "@/lib/render/words/blame-words";
import type { Judged } from "./pull-blame";

const keyOf = (run: StoredRun) => `${run.jobId} ${legOf(run)}`;

/** A run that may only pass on another's failure has the same error whatever caused that, so its error's past says
 * nothing of it. This takes back what was concluded from that. `runs` are the PR's, oldest first. */
export async function withGates(judged: ReadonlyMap<number, Judged>, runs: readonly StoredRun[]) {
  const all = new Map(judged);
  const pulled = judged.size > 0 ? runs.filter(({ origin }) => origin === "api") : [];
  const pipelineOf = await findPipelines(pulled.map(({ id }) => id));
  const known = pulled.filter(({ id }) => pipelineOf.has(id));
  for (const pipeline of groupBy(known, ({ id }) => pipelineOf.get(id)!.name).values()) {
    const lastTries = (some: StoredRun[]) => [...groupBy(some, keyOf).values()].map((tries) => tries.at(-1)!);
    const latest = lastTries(pipeline);
    for (const run of pipeline) {
      const found = judged.get(run.id);
      if (!found || isCertain(found.blame.finding)) continue;
      const earlier = pipeline.filter(
        ({ id, jobId, at }) => jobId !== run.jobId && at <= run.at && !pipelineOf.get(id)!.isOptional,
      );
      const behind = new Set(failuresBehind(run, lastTries(earlier)).map(keyOf));
      if (behind.size === 0) continue;
      const isWaiting = latest.some((other) => behind.has(keyOf(other)) && other.outcome !== "passed");
      all.set(run.id, asGate(run, found, { cause: "cant-tell", why: "after-failure", isWaiting }));
    }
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
