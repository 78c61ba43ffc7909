import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { MIB } from "@/lib/base/limits";

/** On a machine with room to spare, V8 lets a heap grow by 300% before it collects. Only a very large run fills a
 * large heap, and for a small one the tighter rule would mean four times the collections. */
const GROWTH_PERCENT = { small: 100, large: 30 };
const LARGE_HEAP = 160 * MIB;
const CHECK_EVERY = 100;

let timer: NodeJS.Timeout | undefined;
let growth: number | undefined;

function limitHeapGrowth(): void {
  const wanted = GROWTH_PERCENT[getHeapStatistics().used_heap_size > LARGE_HEAP ? "large" : "small"];
  if (wanted !== growth) setFlagsFromString(`--heap-growing-percent=${(growth = wanted)}`);
}

/** Suits V8 to a process that syncs. Nothing here changes a result. Call it before the process's first query. */
export function tuneEngine(): void {
  if (timer) return;
  // Optimising Prisma's query compiler, which is WebAssembly, costs more time and memory than it ever gives back.
  setFlagsFromString("--no-wasm-tier-up");
  setFlagsFromString("--no-wasm-dynamic-tiering");
  limitHeapGrowth();
  timer = setInterval(limitHeapGrowth, CHECK_EVERY).unref();
}
