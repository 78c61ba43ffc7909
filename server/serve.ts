import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { LIMITS } from "@/lib/base/limits";
import { log } from "@/lib/base/log";
import { messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { stopSignal } from "@/lib/base/stop-signal";
import { SECOND } from "@/lib/base/time";
import { setSite } from "@/lib/contracts/site/site";
import { createListener } from "./listener";
import { buildUnder, prepareForNext, startNext } from "./next";
import { gentleCloser } from "./shutdown";

/** Longer than load balancers keep an idle connection, so that they never reuse one that we are closing. */
const KEEP_ALIVE = 75 * SECOND;

export interface Listen {
  port: number;
  host: string;
  basePath?: string;
}

/** Serves until the process is told to stop. `alongside` starts once the port is ours, and returns how to end it. */
export async function serve(
  { port, host, basePath = "" }: Listen,
  alongside?: () => () => Promise<void>,
): Promise<void> {
  prepareForNext();
  setSite({ base: basePath });
  const build = buildUnder(basePath);

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE, maxHeaderSize: LIMITS.requestHeadBytes });
  const close = gentleCloser(server);
  server.on(
    "request",
    createListener(build, async (request, response) => (await next)(request, response)),
  );
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    const why = systemCodeOf(cause) === "EADDRINUSE" ? "it is in use. Choose another with --port" : messageOf(cause);
    throw new Problem("conflict", `Could not listen on port ${port} of ${host}: ${why}.`, { cause });
  });
  const address = server.address() as AddressInfo;
  const next = startNext(build, host, address.port);
  const stopped = stopSignal();
  const stop = alongside?.();
  try {
    await next;
    process.stdout.write(
      `flakeproof is at http://${address.family === "IPv6" ? `[${address.address}]` : address.address}:${address.port}${basePath}\n`,
    );
    await stopped;
    log.info("Stopping.");
  } finally {
    await close();
    await stop?.();
  }
}
