import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { ROOT, temporaryFolder } from "./database";

const CLI = path.join(ROOT, "dist/cli.js");

/** Without the variables of whichever CI system runs these tests, which `upload` would read. */
const environment = (env) => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^(CI_|GITLAB_|GITHUB_(?!API_URL))/.test(key))),
  ...env,
});

/** Runs the built command outside the checkout. */
export function flakeproof(args, { cwd = temporaryFolder(), env = {}, input = "" } = {}) {
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [CLI, ...args], { cwd, env: environment(env) }, (_, stdout, stderr) =>
      resolve({ status: child.exitCode ?? child.signalCode, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Serves the stored runs until the test ends. Gives the server's address. */
export async function startServer(env = {}) {
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0", "--no-sync"], {
    cwd: temporaryFolder(),
    env: environment(env),
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exit = once(child, "exit");
  onTestFinished(async () => void (child.kill() && (await exit)));
  for await (const line of createInterface(child.stdout)) {
    const [address] = /http:\/\/[\d.:]+/.exec(line) ?? [];
    if (address) return address;
  }
  throw new Error("The server ended before it gave its address.");
}
