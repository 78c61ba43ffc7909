import { execFile } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { temporaryFolder } from "./database";

let lastRunId = 0;

function bash(script, options) {
  return new Promise((resolve) => {
    const child = execFile("bash", ["-e", "-c", script], options, (_, stdout, stderr) =>
      resolve({ outcome: child.exitCode === 0 ? "success" : "failure", output: stdout + stderr }),
    );
  });
}

/**
 * Runs a workflow's one job as GitHub's runner would, on a fresh machine. `run` steps are run as they are written, and
 * the actions for Pages are played here. It throws at any action, condition or expression that it does not know.
 * Gives the named steps' results. `github` is the stand-in of the repository.
 */
export async function runWorkflow(repository, { github, secrets = {}, inputs = {}, env }) {
  const { jobs } = parse(readFileSync(path.join(repository, ".github/workflows/flakeproof.yaml"), "utf8"));
  const [job] = Object.values(jobs);
  const [workspace, temp] = [temporaryFolder(), temporaryFolder()];
  const pathFile = path.join(temp, "path");
  writeFileSync(pathFile, "");
  const known = {
    "github.token": "write",
    "github.run_id": ++lastRunId,
    "github.run_attempt": 1,
    "runner.temp": temp,
    "''": "",
  };
  function valueOf(name) {
    if (name.startsWith("secrets.")) return secrets[name.slice("secrets.".length)] ?? "";
    if (name.startsWith("inputs.")) return inputs[name.slice("inputs.".length)] ?? "";
    if (name.startsWith("vars.")) return "";
    if (name in known) return known[name];
    throw new Error(`The runner does not know ${name}.`);
  }
  const expand = (text) =>
    text.replace(/\$\{\{ (.*?) \}\}/g, (_, names) => names.split(" || ").map(valueOf).find(Boolean) ?? "");

  let hasFailed = false;
  const actions = {
    "actions/checkout": () => cpSync(repository, workspace, { recursive: true }),
    "actions/setup-node": () => {},
    "actions/configure-pages": ({ id }) => (known[`steps.${id}.outputs.base_url`] = github.siteUrl),
    "actions/upload-pages-artifact": (step) =>
      (known[`steps.${step.id}.outputs.artifact_id`] = github.artifacts.push(expand(step.with.path))),
  };
  function isDue(condition) {
    if (!condition) return !hasFailed;
    const [, name, wanted] = /^always\(\) && (\S+) == '(\w+)'$/.exec(condition);
    return valueOf(name) === wanted;
  }
  function run(step) {
    const own = Object.entries({ ...job.env, ...step.env }).map(([name, value]) => [name, expand(value)]);
    return bash(expand(step.run), {
      cwd: workspace,
      env: {
        ...{ HOME: temp, RUNNER_TEMP: temp, GITHUB_PATH: pathFile, GITHUB_REPOSITORY: github.repo },
        ...github.env,
        PATH: [...readFileSync(pathFile, "utf8").split("\n").filter(Boolean), process.env.PATH].join(path.delimiter),
        ...env,
        ...Object.fromEntries(own),
      },
    });
  }

  const steps = {};
  for (const step of job.steps) {
    let result = { outcome: isDue(step.if) ? "success" : "skipped" };
    if (result.outcome === "success" && step.uses) actions[step.uses.split("@")[0]](step);
    else if (result.outcome === "success") result = await run(step);
    hasFailed ||= result.outcome === "failure" && !step["continue-on-error"];
    if (step.id) known[`steps.${step.id}.outcome`] = result.outcome;
    if (step.name) steps[step.name] = result;
  }
  return { steps, hasFailed };
}
