import type { Server, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@/lib/base/time";

/** Within the 30 seconds that Kubernetes gives a pod to stop. */
const GRACE = 20 * SECOND;

/** Returns how to close the server: it takes no new connection, and finishes the requests in flight. */
export function gentleCloser(server: Server): () => Promise<void> {
  const inFlight = new Set<ServerResponse>();
  server.on("request", (_, response) => {
    inFlight.add(response);
    response.once("close", () => inFlight.delete(response));
    if (!server.listening) response.shouldKeepAlive = false;
  });
  return async () => {
    server.close();
    for (const response of inFlight) response.shouldKeepAlive = false;
    for (const deadline = Date.now() + GRACE; inFlight.size > 0 && Date.now() < deadline;) await sleep(20);
    server.closeAllConnections();
  };
}
