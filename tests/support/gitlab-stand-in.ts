import { junitOf, pageOf, startCiServer, zipOf } from "./ci-server";
import { sha } from "./github-stand-in";

const PROJECT_ID = 77;
const [SECOND, MINUTE] = [1000, 60_000];
const iso = (time) => (time == null ? null : new Date(time).toISOString());
const refusal = (status, message) => ({ status, json: { message: `${status} ${message}` } });

/** A trace as a runner writes it, with its times. What runs before and after the script complains too. */
function traceOf({ log = "", reason, startedAt }) {
  const section = (name, ...lines) => [
    `section_start:1:${name}\r\x1b[0K\x1b[36;1m${lines[0]}\x1b[0;m`,
    ...lines.slice(1),
    `section_end:2:${name}\r\x1b[0K`,
  ];
  const verdict = reason === "job_execution_timeout" ? "execution took longer than 1h0m0s seconds" : "exit code 1";
  return [
    ...section("restore_cache", "Restoring cache", "ERROR: Failed to extract cache"),
    ...section(
      "step_script",
      'Executing "step_script" stage of the job script',
      "\x1b[32;1m$ make test # error out early\x1b[0;m",
      ...log.split("\n"),
    ),
    ...section("after_script", "Running after_script", "error: could not delete the cluster"),
    ...section("upload_artifacts_on_failure", "Uploading artifacts for failed job", "ERROR: No files to upload"),
    `\x1b[31;1mERROR: Job failed: ${verdict}`,
  ]
    .map((line) => `${iso(startedAt).replace("Z", "000Z")} 01O ${line}\n`)
    .join("");
}

/**
 * GitLab's API for one project. Its token is `reader`. A job has `name`, `status`, `reason`, `allowFailure`, `log`,
 * `neverStarted` and `tests`, which maps names to `true` or a failure's message. With `archives` its JUnit is in its archive
 * too. `children` maps bridges' names to jobs.
 */
export async function startGitLab(repo) {
  const state = {
    pipelines: [],
    mergeRequests: new Map(),
    project: { visibility: "public", public_jobs: true },
    requestsLeft: Infinity,
  };
  let lastId = 9_000_000_000;

  function addJobs(pipeline, at, jobs) {
    for (const job of jobs) pipeline.jobs.push({ id: ++lastId, status: "success", startedAt: at + 5 * SECOND, ...job });
    pipeline.updatedAt = at + 6 * MINUTE;
  }

  function addPipeline({
    at,
    jobs = [],
    children = {},
    ref = "main",
    source = "push",
    commit = sha(lastId),
    parents = [sha("before")],
  }) {
    const pipeline = { id: ++lastId, at, ref, source, commit, parents, jobs: [], bridges: [] };
    addJobs(pipeline, at, jobs);
    state.pipelines.push(pipeline);
    for (const [name, jobs] of Object.entries(children))
      pipeline.bridges.push({
        name,
        child: addPipeline({ at, jobs, ref, commit, parents, source: "parent_pipeline" }),
      });
    return pipeline;
  }

  const latestOf = ({ jobs }) => jobs.filter((job) => !jobs.some(({ name, id }) => name === job.name && id > job.id));

  function pipelineJson(pipeline) {
    const { id, ref, source, commit, at, updatedAt } = pipeline;
    const status =
      ["running", "failed"].find((one) => latestOf(pipeline).some((job) => job.status === one && !job.allowFailure)) ??
      "success";
    return {
      id,
      project_id: PROJECT_ID,
      sha: commit,
      ref,
      source,
      status,
      created_at: iso(at),
      updated_at: iso(updatedAt),
    };
  }

  function jobJson(
    pipeline,
    { id, name, status, reason = "script_failure", allowFailure = false, startedAt, neverStarted, tests, archives },
  ) {
    const hasStarted = !neverStarted && !["manual", "skipped"].includes(status);
    return {
      ...{
        id,
        name,
        status,
        stage: "test",
        ref: pipeline.ref,
        allow_failure: allowFailure,
        pipeline: pipelineJson(pipeline),
      },
      ...(status === "failed" && { failure_reason: reason }),
      artifacts: [tests && "junit", archives && "archive"]
        .filter(Boolean)
        .map((file_type) => ({ file_type, size: 100 })),
      commit: { id: pipeline.commit, parent_ids: pipeline.parents },
      started_at: hasStarted ? iso(startedAt) : null,
      finished_at: status === "running" ? null : iso(startedAt + 5 * MINUTE),
    };
  }

  /** Only each job's latest try counts, and shards share a suite. */
  function reportOf(pipeline) {
    const suites = new Map();
    for (const { name, tests } of latestOf(pipeline).filter(({ tests }) => tests)) {
      const suite = name.replace(/ \d+\/\d+$/, "");
      const cases = Object.entries(tests).map(([name, told]) => ({
        ...{ name, classname: "widget", execution_time: 1, stack_trace: null },
        ...(told === true ? { status: "success", system_output: null } : { status: "failed", system_output: told }),
      }));
      suites.set(suite, [...(suites.get(suite) ?? []), ...cases]);
    }
    return { test_suites: [...suites].map(([name, cases]) => ({ name, suite_error: null, test_cases: cases })) };
  }

  const requestJson = (iid) => ({
    iid,
    target_branch: "main",
    source_project_id: PROJECT_ID,
    ...state.mergeRequests.get(iid),
  });

  const server = await startCiServer((url, token) => {
    if (token && token !== "reader") return refusal(401, "Unauthorized");
    if (state.requestsLeft-- <= 0)
      return { status: 429, headers: { "retry-after": 3000, "ratelimit-remaining": 0 }, body: "Retry later" };
    const [, project, path] = /^\/api\/v4\/projects\/([^/]+)(.*)$/.exec(url.pathname) ?? [];
    const isShown = token || state.project.visibility === "public";
    if (![encodeURIComponent(repo), String(PROJECT_ID)].includes(project) || !isShown)
      return refusal(404, "Project Not Found");
    const query = url.searchParams;
    const listOf = (all) => {
      const { items, headers } = pageOf(url, all, 20);
      return { json: items, headers };
    };
    const id = Number(/\d+/.exec(path)?.[0]);
    const pipeline = state.pipelines.find((one) => one.id === id);
    const findJob = () => state.pipelines.flatMap(({ jobs }) => jobs).find((one) => one.id === id);
    switch (path.replace(/\d+/g, "N")) {
      case "":
        return {
          json: { id: PROJECT_ID, path_with_namespace: repo, default_branch: "main", ...(token && state.project) },
        };
      case "/pipelines": {
        const [from, to] = [
          Date.parse(query.get("updated_after")) || 0,
          Date.parse(query.get("updated_before")) || Infinity,
        ];
        const order = query.get("order_by") === "updated_at" ? "updatedAt" : "id";
        const found = state.pipelines
          .filter(({ source }) => (query.has("source") ? source === query.get("source") : source !== "parent_pipeline"))
          .filter(({ commit, ref }) => commit === (query.get("sha") ?? commit) && ref === (query.get("ref") ?? ref))
          .filter(({ updatedAt }) => updatedAt >= from && updatedAt <= to);
        return listOf(found.sort((a, b) => b[order] - a[order]).map(pipelineJson));
      }
      case "/pipelines/N":
        return { json: pipelineJson(pipeline) };
      case "/pipelines/N/jobs":
        return listOf(
          (query.get("include_retried") === "true" ? pipeline.jobs : latestOf(pipeline))
            .map((job) => jobJson(pipeline, job))
            .reverse(),
        );
      case "/pipelines/N/bridges":
        return listOf(
          pipeline.bridges.map(({ name, child }) => ({
            id: -child.id,
            name,
            allow_failure: false,
            downstream_pipeline: pipelineJson(child),
          })),
        );
      case "/pipelines/N/test_report":
        return { json: reportOf(pipeline) };
      case "/jobs/N/trace":
        return token ? { body: traceOf(findJob()) } : refusal(401, "Unauthorized");
      case "/jobs/N/artifacts":
        return token ? { body: zipOf({ "report.xml": junitOf(findJob().tests) }) } : refusal(401, "Unauthorized");
      case "/merge_requests":
        return listOf(
          [...state.mergeRequests.keys()]
            .map(requestJson)
            .filter((one) => [null, one.source_branch].includes(query.get("source_branch"))),
        );
      case "/merge_requests/N":
        return { json: requestJson(id) };
      default:
        return refusal(404, "Not Found");
    }
  });

  return {
    ...server,
    state,
    addPipeline,
    retry: addJobs,
    link: `${server.url}/${repo}`,
    env: { GITLAB_HOST: server.url, GITLAB_TOKEN: "reader" },
  };
}
