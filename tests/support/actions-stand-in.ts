import { text } from "node:stream/consumers";
import { pageOf, startCiServer } from "./ci-server";
import { githubShapes, repoOf } from "./github-shapes";
import { sha, startGitHub } from "./github-stand-in";

const API = "https://api.github.example";
const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const iso = (time) => (time == null ? null : new Date(time).toISOString().replace(/\.\d+/, ""));
const refusal = (status, message) => ({ status, json: { message } });

/** A job's log as the runner writes it. The step before the tests may fail, and the clean-up complains too. */
function logOf({ startedAt, endsAt, log = "", conclusion }) {
  const step = (time, command, ...lines) =>
    [
      `##[group]Run ${command}`,
      `\x1b[36;1m${command}\x1b[0m`,
      "shell: /usr/bin/bash -e {0}",
      "##[endgroup]",
      ...lines,
    ].map((line) => [time, line]);
  const ending = conclusion === "cancelled" ? "The operation was canceled." : "Process completed with exit code 1.";
  const lines = [
    [startedAt, "Current runner version: '2.330.0'"],
    ...step(
      startedAt + SECOND,
      "make warm-cache",
      "error: the cache server refused us",
      "##[error]Process completed with exit code 2.",
    ),
    ...step(
      endsAt - 10 * SECOND,
      'make test || { echo "error: see above"; exit 1; }',
      ...log.split("\n"),
      `##[error]${ending}`,
    ),
    [endsAt - 10 * SECOND, "Post job cleanup."],
    [endsAt, "fatal: could not unset the credentials: no such section"],
  ];
  return `\ufeff${lines.map(([time, line]) => `${iso(time).replace("Z", ".1234567Z")} ${line}\n`).join("")}`;
}

/**
 * GitHub Actions for one repo. Whatever else is asked goes on to `github`, the stand-in for issues and PRs, whose token
 * `personal` it takes. Logs and artifacts are on a second host, `blobs`.
 * A job has `name`, `conclusion` (`null` while it runs), `minutes`, `log`, `notes`, `neverStarted` and `artifacts`, which
 * maps names to bytes.
 */
export async function startActions(repo) {
  const github = await startGitHub(repo);
  const state = {
    runs: [],
    artifacts: [],
    protectedBranches: [],
    tags: [],
    isPrivate: false,
    listsOnlyLastAttempt: false,
  };
  const quota = { limit: 5000, used: 0, anonymousUsed: 0 };
  const files = new Map();
  const blobs = await startCiServer(({ pathname }) => ({ body: files.get(pathname) }));
  let lastId = 40_000_000_000;

  function addJobs(run, jobs, at) {
    for (const { conclusion = "success", minutes = 5, artifacts = {}, ...rest } of jobs) {
      const job = {
        id: ++lastId,
        attempt: run.attempt,
        createdAt: at,
        startedAt: at + 5 * SECOND,
        conclusion,
        ...rest,
      };
      job.endsAt = job.startedAt + minutes * MINUTE;
      run.jobs.push(job);
      for (const [name, content] of Object.entries(artifacts))
        state.artifacts.push({ id: ++lastId, name, content, runId: run.id, job, at: job.endsAt - 4 * SECOND });
    }
  }

  function addRun({ at, jobs, workflow = "ci", event = "push", branch = "main", headRepo = repo, ...rest }) {
    const run = {
      id: ++lastId,
      at,
      workflow,
      event,
      branch,
      headRepo,
      commit: sha(lastId),
      attempt: 1,
      jobs: [],
      ...rest,
    };
    addJobs(run, jobs, at);
    state.runs.push(run);
    return run;
  }

  /** "Re-run failed jobs": the others are listed again, with new IDs and their old times. */
  function rerun(run, at, jobs, { erasesArtifacts = false } = {}) {
    const untouched = run.jobs.filter(
      ({ attempt, name }) => attempt === run.attempt && !jobs.some((job) => job.name === name),
    );
    if (erasesArtifacts) state.artifacts = state.artifacts.filter(({ runId }) => runId !== run.id);
    run.attempt++;
    run.jobs.push(...untouched.map((job) => ({ ...job, id: ++lastId, attempt: run.attempt, createdAt: at })));
    addJobs(run, jobs, at);
  }

  const links = (names) => Object.fromEntries(names.split(" ").map((name) => [name, API]));

  function runJson(run) {
    const last = run.jobs.filter(({ attempt }) => attempt === run.attempt);
    const isOver = last.every(({ conclusion }) => conclusion !== null);
    const conclusion = ["failure", "cancelled"].find((one) => last.some((job) => job.conclusion === one)) ?? "success";
    const side = (ref, id) => ({ ref, sha: sha("its present tip"), repo: { id, url: API, name: "widget" } });
    const open = [...github.pulls].filter(
      ([, pull]) =>
        !pull.mergedAt && !pull.closedAt && pull.headBranch === run.branch && !pull.fork && run.headRepo === repo,
    );
    return {
      ...{
        id: run.id,
        node_id: "R",
        run_number: 1,
        workflow_id: 1,
        name: "CI",
        display_title: "A change",
        event: run.event,
      },
      ...{
        path: `.github/workflows/${run.workflow}.yml`,
        head_branch: run.branch,
        head_sha: run.commit,
        head_commit: null,
      },
      ...{
        run_attempt: run.attempt,
        status: isOver ? "completed" : "in_progress",
        conclusion: isOver ? conclusion : null,
      },
      created_at: iso(run.at),
      updated_at: iso(Math.max(...last.map((job) => (isOver ? job.endsAt : job.createdAt)))),
      ...{ repository: repoOf(repo), head_repository: repoOf(run.headRepo) },
      // A fork that pulls from this repo's branch shows here too.
      pull_requests: [
        ...open.map(([number, { base = "main" }]) => ({
          id: number,
          number,
          url: API,
          head: side(run.branch, 42),
          base: side(base, 42),
        })),
        ...(run.headRepo === repo
          ? [{ id: 9, number: 999, url: API, head: side(run.branch, 42), base: side("main", 7) }]
          : []),
      ],
      ...links("url html_url jobs_url logs_url check_suite_url cancel_url rerun_url artifacts_url workflow_url"),
    };
  }

  function jobJson(run, job) {
    const { id, name, conclusion, startedAt, endsAt } = job;
    const [status, hasRunner] = [
      conclusion ? "completed" : "in_progress",
      !job.neverStarted && conclusion !== "skipped",
    ];
    const steps = [
      ["Warm the cache", "success", startedAt, startedAt + SECOND],
      ["Test", conclusion, startedAt + SECOND, endsAt - 10 * SECOND],
      ...(state.artifacts.some((one) => one.job === job)
        ? [["Upload the reports", "success", endsAt - 6 * SECOND, endsAt - 4 * SECOND]]
        : []),
    ].map(([name, conclusion, from, to], index) => ({
      name,
      status,
      conclusion,
      number: index + 1,
      started_at: iso(from),
      completed_at: iso(to),
    }));
    return {
      ...{ id, name, status, conclusion, node_id: "J", run_id: run.id, run_attempt: job.attempt, workflow_name: "CI" },
      ...{ head_sha: run.commit, head_branch: run.branch, labels: ["ubuntu-latest"], steps: hasRunner ? steps : [] },
      ...{ created_at: iso(job.createdAt), started_at: iso(startedAt), completed_at: conclusion && iso(endsAt) },
      ...{
        runner_id: hasRunner ? 1 : 0,
        runner_name: hasRunner ? "GitHub Actions 1" : "",
        runner_group_id: 0,
        runner_group_name: "",
      },
      ...links("url run_url html_url"),
      check_run_url: `${API}/repos/${repo}/check-runs/${id}`,
    };
  }

  const artifactJson = ({ id, name, content, runId, at, expired = false, size = content.length }) => ({
    ...{ id, name, expired, node_id: "A", size_in_bytes: size, workflow_run: { id: runId } },
    ...{ created_at: iso(at), updated_at: iso(at), expires_at: null, ...links("url archive_download_url") },
  });

  function pullJson(number) {
    const { fork = repo } = github.pulls.get(number);
    const pull = githubShapes(repo, github).pull(number, "2022-11-28");
    return { ...pull, head: { ...pull.head, repo: repoOf(fork) } };
  }

  function route(url, path, token) {
    const query = url.searchParams;
    const listOf = (key, all, toJson) => {
      const { items, headers } = pageOf(url, all, 30);
      return { headers, json: key ? { total_count: all.length, [key]: items.map(toJson) } : items.map(toJson) };
    };
    const redirect = (content) => {
      if (!token) return refusal(403, "Must have admin rights to Repository.");
      if (content === undefined) return refusal(410, "Gone");
      files.set(path, content);
      return { status: 302, headers: { location: `${blobs.url}${path}?sig=signed` } };
    };
    const id = Number(/\d+/.exec(path)?.[0]);
    const run = state.runs.find((one) => one.id === id);
    const findJob = () => state.runs.flatMap(({ jobs }) => jobs).find((one) => one.id === id);
    const jobsOf = (attempt) =>
      listOf(
        "jobs",
        run.jobs.filter((one) => !attempt || one.attempt === attempt),
        (one) => jobJson(run, one),
      );

    if (state.tags.some((tag) => path === `/branches/${encodeURIComponent(tag)}`))
      return { status: 404, json: { message: "Branch not found" } };
    if (path.startsWith("/branches/"))
      return {
        json: { protected: state.protectedBranches.includes(decodeURIComponent(path.slice("/branches/".length))) },
      };
    switch (path.replace(/\d+/g, "N")) {
      case "":
        return {
          json: {
            ...repoOf(repo),
            private: state.isPrivate,
            pushed_at: iso(0),
            network_count: 0,
            subscribers_count: 0,
            has_discussions: false,
          },
        };
      case "/actions/runs": {
        const [from, to] = query.get("created")?.split("..").map(Date.parse) ?? [0, Infinity];
        const found = state.runs.filter(({ at }) => Date.parse(iso(at)) >= from && Date.parse(iso(at)) <= to);
        return listOf(
          "workflow_runs",
          found.sort((a, b) => b.at - a.at).slice(0, query.has("created") ? 1000 : undefined),
          runJson,
        );
      }
      case "/actions/runs/N":
        return run ? { json: runJson(run) } : refusal(404, "Not Found");
      case "/actions/runs/N/jobs":
        return run
          ? jobsOf(query.get("filter") === "all" && !state.listsOnlyLastAttempt ? 0 : run.attempt)
          : refusal(404, "Not Found");
      case "/actions/runs/N/attempts/N/jobs":
        return jobsOf(Number(path.split("/")[5]));
      case "/actions/artifacts":
      case "/actions/runs/N/artifacts":
        return listOf("artifacts", state.artifacts.filter(({ runId }) => !id || runId === id).reverse(), artifactJson);
      case "/actions/artifacts/N/zip":
        return redirect(state.artifacts.find((one) => one.id === id && !one.expired)?.content);
      case "/actions/jobs/N/logs":
        return redirect(findJob().log === null ? undefined : logOf(findJob()));
      case "/check-runs/N/annotations":
        return listOf(null, [...(findJob().notes ?? []), "Process completed with exit code 1."], (message) => ({
          ...{ message, annotation_level: "failure", path: ".github", blob_href: API, start_line: 1, end_line: 1 },
          ...{ start_column: null, end_column: null, title: "", raw_details: "" },
        }));
      case "/pulls": {
        const isFrom = ({ headBranch, fork = repo }) =>
          [null, `${fork.split("/")[0]}:${headBranch}`].includes(query.get("head"));
        return listOf(
          null,
          [...github.pulls].flatMap(([number, pull]) => (isFrom(pull) ? number : [])).reverse(),
          pullJson,
        );
      }
      default:
        return null;
    }
  }

  async function handOn(url, token, request) {
    const headers = { "x-github-api-version": "2022-11-28", ...(token && { authorization: `token ${token}` }) };
    const { method } = request;
    const body = method === "GET" ? undefined : await text(request);
    const response = await fetch(github.url + url.pathname + url.search, { method, headers, body });
    return { status: response.status, json: await response.json() };
  }

  const server = await startCiServer(async (url, token, request) => {
    if (token && token !== "personal") return refusal(401, "Bad credentials");
    const [limit, used] = token ? [quota.limit, ++quota.used] : [60, ++quota.anonymousUsed];
    const limits = {
      "x-ratelimit-limit": limit,
      "x-ratelimit-remaining": Math.max(0, limit - used),
      "x-ratelimit-reset": Math.round((Date.now() + HOUR) / SECOND),
    };
    if (used > limit) return { ...refusal(403, "API rate limit exceeded."), headers: limits };
    const isOwn = `${url.pathname}/`.startsWith(`/repos/${repo}/`);
    if (isOwn && state.isPrivate && !token) return refusal(404, "Not Found");
    const answer =
      (isOwn && route(url, url.pathname.slice(`/repos/${repo}`.length), token)) || (await handOn(url, token, request));
    return { ...answer, headers: { ...answer.headers, ...limits } };
  });

  return {
    ...server,
    ...{ state, quota, github, blobs, addRun, rerun },
    link: `https://github.com/${repo}`,
    env: { GITHUB_API_URL: server.url, GITHUB_TOKEN: "personal" },
    close: () => Promise.all([server.close(), blobs.close(), github.close()]),
  };
}
