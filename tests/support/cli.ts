import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import { format } from "node:util";
import pLimit from "p-limit";
import { onTestFinished, vi } from "vitest";
import { run } from "@/cli/run";
import { disconnect } from "@/lib/db/client";
import { ROOT, temporaryFolder } from "./database";
import { pace, replaceEnvironment } from "./process-state";

const CLI = path.join(ROOT, "dist/cli.js");

/** Without the variables of whichever CI system runs these tests, which `upload` would read. */
const environment = (env) => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^(CI_|GITLAB_|GITHUB_(?!API_URL))/.test(key))),
  ...env,
});

const inTurn = pLimit(1);

/** Runs a command in this process, outside the checkout, with no connection or config left from before. Until it
 * ends, the process's folder, variables and streams are the command's, so commands take turns. */
export const flakeproof = (args, { cwd = temporaryFolder(), env = {}, input = "" } = {}) =>
  inTurn(async () => {
    const own = { cwd: process.cwd(), env: { ...process.env }, config: globalThis.flakeproofConfig };
    const written = { stdout: [], stderr: [] };
    const sink = (chunks) => new Writable({ write: (chunk, _, done) => (chunks.push(chunk), done()) });
    const spies = [
      vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([Buffer.from(input)], { objectMode: false })),
      vi.spyOn(process, "stdout", "get").mockReturnValue(sink(written.stdout)),
      vi.spyOn(process, "stderr", "get").mockReturnValue(sink(written.stderr)),
    ];
    const { warn } = console;
    console.warn = (...parts) => process.stderr.write(`${format(...parts)}\n`);
    try {
      await disconnect();
      pace.renew();
      globalThis.flakeproofConfig = undefined;
      replaceEnvironment(environment(env));
      process.chdir(cwd);
      await run(args);
      const [stdout, stderr] = Object.values(written).map((chunks) => Buffer.concat(chunks).toString());
      return { status: process.exitCode ?? 0, stdout, stderr };
    } finally {
      for (const spy of spies) spy.mockRestore();
      console.warn = warn;
      process.exitCode = undefined;
      process.chdir(own.cwd);
      replaceEnvironment(own.env);
      globalThis.flakeproofConfig = own.config;
    }
  });

/** Runs the built command as a process: for how it ends, for two at once, and for what needs the built pages. */
export function spawnFlakeproof(args, { cwd = temporaryFolder(), env = {}, input = "" } = {}) {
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
