import { setFlagsFromString } from "node:v8";

/** In percent of what is in use. A command trades less speed for memory, since its heap is small to begin with. */
const GROWTH = { command: 60, server: 10 };

/** On a machine with memory to spare, V8 otherwise lets the heap grow to four times what is in use before it collects. */
export const limitHeapGrowth = (kind: keyof typeof GROWTH): void =>
  setFlagsFromString(`--heap-growing-percent=${GROWTH[kind]}`);
