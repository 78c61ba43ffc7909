import { receiveMessageOnPort, type MessagePort } from "node:worker_threads";

/** A job's history in memory that threads can share. */
export interface SharedHistory {
  jobId: number;
  version: number;
  /** Names the database and the rules. */
  stamp: string;
  buffer: SharedArrayBuffer;
}

// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as { flakeproofHistories?: { port: MessagePort; offered: Map<number, SharedHistory> } };

/** From now on, this thread and the one at the other end of the port hold each history once between them. */
export function shareHistories(port: MessagePort): void {
  const offered = new Map<number, SharedHistory>();
  port.on("message", (history: SharedHistory) => offered.set(history.jobId, history)).unref();
  shared.flakeproofHistories = { port, offered };
}

export function share(bytes: Uint8Array, about: Omit<SharedHistory, "buffer">): SharedHistory {
  const history = { ...about, buffer: new SharedArrayBuffer(bytes.length) };
  new Uint8Array(history.buffer).set(bytes);
  shared.flakeproofHistories?.offered.delete(about.jobId);
  shared.flakeproofHistories?.port.postMessage(history);
  return history;
}

/** That history, if the other thread has it. */
export function findShared({ jobId, version, stamp }: Omit<SharedHistory, "buffer">): SharedHistory | undefined {
  if (!shared.flakeproofHistories) return undefined;
  const { port, offered } = shared.flakeproofHistories;
  // A busy thread has not yet been told of its messages.
  for (let next; (next = receiveMessageOnPort(port) as { message: SharedHistory } | undefined);)
    offered.set(next.message.jobId, next.message);
  const history = offered.get(jobId);
  return history?.version === version && history.stamp === stamp ? history : undefined;
}
