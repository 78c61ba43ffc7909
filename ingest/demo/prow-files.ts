import type { Outcome } from "@/lib/domain/run/run";
import { DAY, SECOND, toIso } from "@/lib/base/time";
import { ORG, REPO } from "./changes";
import { shaOf } from "./history";
import { ginkgoReport } from "./junit";
import type { DemoRun } from "./model";
import { timeoutOf } from "./play-run";

export const BUCKET = "synthetic-ci-logs";

const SNOWFLAKE_EPOCH = 1288834974657;
const PENDING = { state: "pending", description: "Job triggered." };
const STATUSES: Record<Outcome, typeof PENDING> = {
  passed: { state: "success", description: "Job succeeded." },
  failed: { state: "failure", description: "Job failed." },
  aborted: { state: "aborted", description: "Aborted by trigger plugin." },
  error: { state: "error", description: "Pod scheduling timeout." },
  running: PENDING,
  lost: PENDING,
};

/** Prow's files keep whole seconds. */
export const timeOf = (daysAgo: number, now: number): number =>
  (Math.floor(now / SECOND) - Math.round((daysAgo * DAY) / SECOND)) * SECOND;

/** What Prow would leave in the bucket for a run, by path. `serial` keeps the IDs of simultaneous runs apart. */
export function prowFiles(run: DemoRun, serial: number, now: number): Map<string, string> {
  const { job, pull, branch, commit, outcome } = run;
  const startedAt = timeOf(run.daysAgo, now);
  const finishedAt = STATUSES[outcome] === PENDING ? undefined : startedAt + run.seconds * SECOND;
  const buildId = String((BigInt(startedAt - SNOWFLAKE_EPOCH) << 22n) + BigInt(serial));
  const folder = `${pull ? `pr-logs/pull/${ORG}_${REPO}/${pull}` : "logs"}/${job.name}/${buildId}`;
  const head = pull ? shaOf("pull", pull) : undefined;
  const isPeriodic = job.type === "periodic";
  const hadPod = outcome !== "error";
  const hadClone = hadPod && run.incident !== "conflict";
  const refs = {
    org: ORG,
    repo: REPO,
    base_ref: branch,
    base_sha: isPeriodic ? undefined : commit,
    pulls: pull ? [{ number: pull, sha: head }] : undefined,
  };

  const files = new Map<string, string>();
  const addJson = (name: string, value: unknown) => files.set(`${folder}/${name}`, JSON.stringify(value, null, 2));
  addJson("prowjob.json", prowJob(run, refs, { buildId, startedAt, finishedAt }));
  if (hadPod || !isPeriodic) {
    addJson("started.json", {
      timestamp: startedAt / SECOND,
      pull: pull?.toString(),
      repos: { [`${ORG}/${REPO}`]: isPeriodic ? branch : `${branch}:${commit}${pull ? `,${pull}:${head}` : ""}` },
      "repo-commit": head ? shaOf(commit, head) : commit,
    });
  }
  if (finishedAt) {
    addJson("finished.json", {
      timestamp: finishedAt / SECOND,
      passed: outcome === "passed",
      result: hadPod ? STATUSES[outcome].state.toUpperCase() : "error",
      revision: hadClone ? (head ?? refs.base_sha ?? branch) : undefined,
    });
  }
  if (run.incident === "conflict") {
    const merge = { command: `git merge --no-ff ${head}`, output: run.log, error: "exit status 1" };
    addJson("clone-records.json", [{ refs, commands: [merge], failed: true }]);
  }
  if (run.log) files.set(`${folder}/build-log.txt`, `${run.log}\n`);
  if (run.tests.length > 0) {
    files.set(`${folder}/artifacts/junit.e2e_suite.1.xml`, ginkgoReport(job.suite, run.tests, startedAt));
  }
  if (pull && hadPod) files.set(`pr-logs/directory/${job.name}/${buildId}.txt`, `gs://${BUCKET}/${folder}`);
  return files;
}

function prowJob(
  { job, pull, outcome, daysAgo, isRetest = false }: DemoRun,
  refs: object,
  { buildId, startedAt, finishedAt }: { buildId: string; startedAt: number; finishedAt?: number },
) {
  const version = daysAgo <= (job.upgradedDaysAgo ?? -1) ? "v1.36.2" : "v1.36.1";
  const presubmitLabels = { "prow.k8s.io/is-optional": "false", "prow.k8s.io/retest": String(isRetest) };
  return {
    kind: "ProwJob",
    apiVersion: "prow.k8s.io/v1",
    metadata: { labels: { "prow.k8s.io/type": job.type, ...(pull ? presubmitLabels : {}) } },
    spec: {
      type: job.type,
      job: job.name,
      ...(job.type === "periodic" ? { extra_refs: [refs] } : { refs }),
      ...(pull ? { report: true, context: job.name, rerun_command: `/test ${job.name}` } : {}),
      pod_spec: {
        containers: [{ image: "images.example/nimbus/e2e:v7", env: [{ name: "KUBERNETES_VERSION", value: version }] }],
      },
      decoration_config: { timeout: timeoutOf(job), grace_period: "15m0s" },
    },
    status: {
      ...STATUSES[outcome],
      startTime: toIso(startedAt),
      pendingTime: toIso(startedAt),
      completionTime: toIso(finishedAt) ?? undefined,
      build_id: buildId,
    },
  };
}
