import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { constants, getPriority, setPriority } from "node:os";
import path from "node:path";
import type { Command } from "commander";
import { databaseLocation } from "@/lib/db/location";
import { messageOf, Problem, systemCodeOf } from "@/lib/domain/problem";
import { MINUTE } from "@/lib/domain/time";
import { parseAddress } from "../sources/address";
import { tidyDatabase } from "../store/tidy";
import { examples, hostOption, portOption } from "./options";
import { PACKAGE_ROOT, setUp } from "./setup";
import { print, tell, tellTroubles } from "./terminal";

export interface Listen {
  port: number;
  host: string;
}

export function addServe(program: Command): void {
  program
    .command("serve")
    .description("serve the dashboard and the API, and sync in the background")
    .addOption(portOption())
    .addOption(hostOption())
    .option("--no-sync", "serve only what is stored")
    .addHelpText("after", examples("serve", "serve --host 0.0.0.0 --port 8080 --no-sync"))
    .action(async ({ sync, ...listen }: Listen & { sync: boolean }) => {
      const config = await setUp();
      for (const { url } of config.sources) parseAddress(url, config.sources);
      tellTroubles({ warnings: await tidyDatabase(config) });
      await serve(listen, sync && config.sources.length > 0 ? startBackgroundSync : undefined);
    });
}

/** Serves until the process is told to stop. `alongside` starts once the port is ours, and returns how to end it. */
export async function serve({ port, host }: Listen, alongside?: () => () => void): Promise<void> {
  if (!existsSync(path.join(PACKAGE_ROOT, ".next/BUILD_ID")))
    throw new Problem("bad-config", `The dashboard is not built. Run "npm run build" in ${PACKAGE_ROOT}.`);
  const location = databaseLocation();
  if (location.dialect === "sqlite") process.env.DATABASE_URL = `file:${location.file}`;
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });

  const server = createServer();
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    const why = systemCodeOf(cause) === "EADDRINUSE" ? "it is in use. Choose another with --port" : messageOf(cause);
    throw new Problem("conflict", `Could not listen on port ${port} of ${host}: ${why}.`, { cause });
  });
  const address = server.address() as AddressInfo;
  const handler = startNext(host, address.port);
  server.on("request", (request, response) => void handler.then((handle) => handle(request, response)));
  const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  const stop = alongside?.();
  try {
    await handler;
    print(
      `flakeproof is at http://${address.family === "IPv6" ? `[${address.address}]` : address.address}:${address.port}`,
    );
    await stopped;
  } finally {
    stop?.();
    server.close();
    server.closeAllConnections();
  }
}

async function startNext(hostname: string, port: number): Promise<RequestListener> {
  const { default: next } = await import("next");
  const app = next({ dir: PACKAGE_ROOT, dev: false, hostname, port });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => void handle(request, response);
}

/** In a process of its own, with its own connection, so that parsing never holds up a page. */
function startBackgroundSync(): () => void {
  let child: ChildProcess;
  let restart: NodeJS.Timeout | undefined;
  function start() {
    child = fork(path.join(PACKAGE_ROOT, "dist/cli.js"), ["sync", "--watch"], { stdio: ["ignore", 2, 2, "ipc"] });
    child.once("spawn", () =>
      setPriority(child.pid!, Math.max(constants.priority.PRIORITY_BELOW_NORMAL, getPriority())),
    );
    child.once("exit", (_, signal) => {
      // Ctrl-C reaches both processes.
      if (signal === "SIGINT") return;
      tell("The background sync stopped. It starts again in a minute.");
      restart = setTimeout(start, MINUTE);
    });
  }
  start();
  return () => {
    clearTimeout(restart);
    child.removeAllListeners("exit").kill();
  };
}
