import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { ROOT, temporaryFolder } from "./database";
import { atEndOf } from "./process-state";

export const SOON = { timeout: 90_000, interval: 50 };

const running = new Set();

/** Starts the built CLI with a config, in a process group of its own. It is killed after the test, or after the file
 * if it `isKept`. */
export function startCommand(args, { config = {}, env = {}, isKept = false } = {}) {
  const cwd = temporaryFolder();
  writeFileSync(path.join(cwd, "flakeproof.yaml"), JSON.stringify(config));
  const child = spawn(process.execPath, [path.join(ROOT, "dist/cli.js"), ...args], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
  });
  const command = {
    child,
    stdout: "",
    stderr: "",
    /** Its exit status, once its background process has gone too. */
    ended: once(child, "close").then(([code, signal]) => (running.delete(command), code ?? signal)),
    /** Throws if a line is not JSON. */
    logs: () =>
      command.stderr
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    events: (name) => command.logs().filter(({ event }) => event === name),
    stop: () => (child.kill("SIGTERM"), command.ended),
    signalAll: (signal) => process.kill(-child.pid, signal),
    kill: () => (running.has(command) && child.exitCode === null && command.signalAll("SIGKILL"), command.ended),
  };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (command[name] += text));
  running.add(command);
  atEndOf(isKept ? "file" : "test", command.kill);
  return command;
}

export async function startServe(args = ["--no-sync"], options = {}) {
  const server = startCommand(["serve", "--port", "0", ...args], options);
  await Promise.race([once(server.child.stdout, "data"), server.ended]);
  const url = /http:\S+/.exec(server.stdout)?.[0];
  if (!url) throw new Error(server.stderr);

  /** Unlike fetch, it adds no header and decodes nothing. */
  async function ask(location, { body, ...options } = {}) {
    const [response] = await once(request(url, { path: location, agent: false, ...options }).end(body), "response");
    const bytes = await buffer(response);
    const text = bytes.toString();
    return { status: response.statusCode, headers: response.headers, bytes, text, json: () => JSON.parse(text) };
  }
  return Object.assign(server, { url, ask });
}
