import { setFlagsFromString } from "node:v8";

/** Suits V8 to a process that syncs. Neither setting changes a result. Call it before the first query. */
export function tuneEngine(): void {
  // Optimising Prisma's query compiler, which is WebAssembly, costs more time and memory than it ever gives back.
  setFlagsFromString("--no-wasm-tier-up");
  setFlagsFromString("--no-wasm-dynamic-tiering");
  // On a machine with room to spare, the heap would grow to four times what it holds before it is collected.
  setFlagsFromString("--heap-growing-percent=30");
}
