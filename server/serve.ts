import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { databaseLocation } from "@/lib/db/location";
import { messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { createListener, type Handler } from "./listener";
import { log } from "@/lib/base/log";
import { stopSignal } from "@/lib/base/stop-signal";
import { gentleCloser } from "./shutdown";

/** Longer than load balancers keep an idle connection, so that they never reuse one that we are closing. */
const KEEP_ALIVE = 75 * SECOND;

export interface Listen {
  port: number;
  host: string;
}

/** Serves until the process is told to stop. `alongside` starts once the port is ours, and returns how to end it. */
export async function serve({ port, host }: Listen, alongside?: () => () => Promise<void>): Promise<void> {
  if (!existsSync(path.join(PACKAGE_ROOT, ".next/BUILD_ID")))
    throw new Problem("bad-config", `The dashboard is not built. Run "npm run build" in ${PACKAGE_ROOT}.`);
  const location = databaseLocation();
  if (location.dialect === "sqlite") process.env.DATABASE_URL = `file:${location.file}`;
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE });
  const close = gentleCloser(server);
  server.on(
    "request",
    createListener(PACKAGE_ROOT, async (request, response) => (await next)(request, response)),
  );
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    const why = systemCodeOf(cause) === "EADDRINUSE" ? "it is in use. Choose another with --port" : messageOf(cause);
    throw new Problem("conflict", `Could not listen on port ${port} of ${host}: ${why}.`, { cause });
  });
  const address = server.address() as AddressInfo;
  const next = startNext(host, address.port);
  const stopped = stopSignal();
  const stop = alongside?.();
  try {
    await next;
    process.stdout.write(
      `flakeproof is at http://${address.family === "IPv6" ? `[${address.address}]` : address.address}:${address.port}\n`,
    );
    await stopped;
    log.info("Stopping.");
  } finally {
    await close();
    await stop?.();
  }
}

async function startNext(hostname: string, port: number): Promise<Handler> {
  const { default: next } = await import("next");
  const app = next({ dir: PACKAGE_ROOT, dev: false, hostname, port });
  await app.prepare();
  return app.getRequestHandler();
}
