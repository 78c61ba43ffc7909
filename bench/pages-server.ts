import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, get } from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";

export const ROOT = path.resolve(import.meta.dirname, "..");

export type Server = Awaited<ReturnType<typeof startServer>>;

/** In MiB, as Linux tells it. */
function residentSizeOf(pid: number) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const sizeOf = (field: string) => Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(status)![1]) / 1024;
  return { all: sizeOf("VmRSS"), ofFiles: sizeOf("RssFile") };
}

/** The built server, on loopback, with this process's database and config unless `environment` names others. */
export async function startServer(flags: string[], environment: Record<string, string> = {}) {
  const server = spawn(process.execPath, [path.join(ROOT, "dist/cli.js"), "serve", "--port", "0", ...flags], {
    env: { ...process.env, ...environment, FLAKEPROOF_RATE_LIMIT: "0", GITHUB_API_URL: "http://127.0.0.1:1" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let lastWords = "";
  server.stderr.on("data", (text) => (lastWords = (lastWords + text).slice(-2000)));
  const abandon = () => server.kill("SIGKILL");
  process.once("exit", abandon);
  const exited = once(server, "exit").finally(() => process.off("exit", abandon));
  const origin = await new Promise<string>((resolve, reject) => {
    createInterface(server.stdout).on(
      "line",
      (line) => line.includes("http://") && resolve(/http:[\d/.:]+/.exec(line)![0]),
    );
    void exited.then(() => reject(new Error(`The server did not start. ${lastWords}`)));
  });
  const agent = new Agent({ keepAlive: true });

  return {
    origin,
    /** The milliseconds until the last byte. Any answer but 200 is an error. */
    async time(address: string) {
      const start = performance.now();
      const [response] = await once(get(origin + address, { agent }), "response");
      await once(response.resume(), "end");
      if (response.statusCode !== 200) throw new Error(`${address} answered ${response.statusCode}. ${lastWords}`);
      return performance.now() - start;
    },
    /** Resident, with the process that the command starts to serve. Both map Node's own file, which `once` counts as the
     * machine holds it, and `summed` as `ps` adds it up. */
    mebibytes() {
      const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" }).trim().split("\n");
      const own = rows.map((row) => row.trim().split(/ +/).map(Number)).filter((row) => row.includes(server.pid!));
      const sizes = own.map(([pid]) => residentSizeOf(pid!));
      const summed = sizes.reduce((sum, { all }) => sum + all, 0);
      const files = sizes.map(({ ofFiles }) => ofFiles);
      return { summed, once: summed - files.reduce((a, b) => a + b) + Math.max(...files) };
    },
    async stop() {
      agent.destroy();
      server.kill();
      await exited;
    },
  };
}
