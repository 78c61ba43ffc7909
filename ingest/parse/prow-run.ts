import { MAX_INT } from "@/lib/base/limits";
import type { ProwPath } from "@/lib/domain/run/prow-path";
import type { JobType, Result } from "@/lib/domain/run/run";
import type { ProwFiles } from "./prow-json";
import { asSha, revisionOf } from "./prow-revision";
import { settingsOf } from "./prow-settings";

const RESULT_WORDS = new Map<string, Result>([
  ["success", "passed"],
  ["failure", "failed"],
  ["aborted", "aborted"],
  ["error", "error"],
]);
const UNFINISHED_WORDS = ["scheduling", "triggered", "pending", "running"];
const UNIT_SECONDS: Record<string, number> = { h: 3600, m: 60, s: 1 };

/** What Prow's own files say of a run. */
export function describeProwRun(job: string, place: ProwPath, files: ProwFiles, sourceRepo?: string) {
  const { "started.json": started, "finished.json": finished, "prowjob.json": prowjob } = files;
  const { spec, status, metadata } = prowjob ?? {};
  const revision = revisionOf(job, place, files, sourceRepo);
  const result = resultOf(files);
  const isOptional = metadata?.labels?.["prow.k8s.io/is-optional"];
  return Object.assign(revision, {
    type: typeOf(job, place, files, revision.pull !== null),
    result,
    startedAt: started?.timestamp ?? status?.pendingTime ?? status?.startTime ?? null,
    finishedAt: result === null ? null : (finished?.timestamp ?? status?.completionTime ?? null),
    required: isOptional === "true" ? false : isOptional === "false" ? true : null,
    context: spec?.context ?? null,
    rerunCommand: spec?.rerun_command ?? null,
    timeoutSeconds: parseGoDuration(spec?.decoration_config?.timeout),
    description: status?.description ?? null,
    settings: settingsOf(files, revision.repo),
  });
}

/** The job's own word decides, never its JUnit. A final ProwJob state outranks the pod's result. */
export function resultOf({ "finished.json": finished, "prowjob.json": prowjob }: ProwFiles): Result | null {
  const state = RESULT_WORDS.get(prowjob?.status?.state?.toLowerCase() ?? "");
  // Prow uploads each state once, so `aborted` may never be followed by a completion time or a finished.json.
  if (state) return state;
  const word = finished?.result?.trim().toLowerCase() ?? "";
  if (RESULT_WORDS.has(word)) return RESULT_WORDS.get(word)!;
  if (!finished || UNFINISHED_WORDS.includes(word)) return null;
  if (finished.passed !== undefined) return finished.passed ? "passed" : "failed";
  // Before `passed` existed, any result but SUCCESS was a failure.
  return word ? "failed" : null;
}

function typeOf(job: string, place: ProwPath, files: ProwFiles, hasPull: boolean): JobType {
  const declared = files["prowjob.json"]?.spec?.type;
  if (declared === "periodic" || declared === "postsubmit") return declared;
  if (declared === "presubmit" || declared === "batch" || hasPull || place.area === "batch") return "presubmit";
  if (/^(periodic|ci)-/.test(job)) return "periodic";
  // A periodic's `revision` is a branch name.
  return /^(post|branch)-/.test(job) || asSha(files["finished.json"]?.revision) ? "postsubmit" : "periodic";
}

/** Reads `4h0m0s`, or the nanoseconds that older versions wrote. */
function parseGoDuration(value: string | number | undefined): number | null {
  const seconds =
    typeof value === "number"
      ? value / 1e9
      : [...(value ?? "").slice(0, 40).matchAll(/([\d.]+)([hms])(?!s)/g)].reduce(
          (sum, [, amount, unit]) => sum + Number(amount) * UNIT_SECONDS[unit!]!,
          0,
        );
  return seconds >= 1 && seconds <= MAX_INT ? Math.round(seconds) : null;
}
