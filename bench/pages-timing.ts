import { setTimeout as sleep } from "node:timers/promises";
import { median } from "@/lib/stats/durations";
import { HEALTH, isOfToday, type Routes } from "./pages-routes";
import type { Server } from "./pages-server";

export type Timings = Awaited<ReturnType<typeof timePages>>;

/** A past board takes longer than all of today's pages together, so the past is asked for in one round of so many. */
const PAST_EVERY = 6;

const p95 = (times: number[]) => times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.95) - 1]!;

/** Calls every route in turn, with the health route between pages, for as long as `goesOn` says.
 * A page's figure is the p95 of its slowest route. */
export async function timePages(
  server: Server,
  routes: Routes,
  goesOn: (rounds: number) => boolean | Promise<boolean>,
) {
  const times = new Map<string, number[]>();
  const note = async (name: string, address: string) =>
    times.set(name, [...(times.get(name) ?? []), await server.time(address)]);
  let rounds = 0;
  for (; await goesOn(rounds); rounds++) {
    for (const [page, calls] of Object.entries(routes)) {
      if (!isOfToday(page) && rounds % PAST_EVERY !== 0) continue;
      await note(HEALTH, HEALTH);
      for (const [name, addressOf] of Object.entries(calls)) await note(name, addressOf());
    }
  }
  const slowestOf = (calls: object) => Math.max(...Object.keys(calls).map((name) => p95(times.get(name)!)));
  return {
    rounds,
    health: p95(times.get(HEALTH)!),
    pages: Object.fromEntries(Object.entries(routes).map(([page, calls]) => [page, slowestOf(calls)])),
    routes: Object.fromEntries([...times].map(([name, all]) => [name, { median: median(all), p95: p95(all) }])),
  };
}

/** The p95 of the health route, while so many readers each ask for one slow answer after another. */
export async function timeHealthBeside(server: Server, addressOf: () => string, readers: number, seconds: number) {
  const end = performance.now() + seconds * 1000;
  const times: number[] = [];
  async function read() {
    while (performance.now() < end) await server.time(addressOf());
  }
  async function probe() {
    for (; performance.now() < end; await sleep(20)) times.push(await server.time(HEALTH));
  }
  await Promise.all([probe(), ...Array.from({ length: readers }, read)]);
  return p95(times);
}

/** Readers who each call one route after another without a pause. Memory is looked at every second. */
export async function readAtOnce(server: Server, routes: Routes, readers: number, seconds: number) {
  const calls = Object.values(routes).flatMap((page) => Object.values(page));
  const end = performance.now() + seconds * 1000;
  const result = { answers: 0, errors: 0 };
  const memory: ReturnType<Server["mebibytes"]>[] = [];
  async function read(_: unknown, reader: number) {
    for (let turn = reader; performance.now() < end; turn++) {
      await server.time(calls[turn % calls.length]!()).then(
        () => result.answers++,
        () => result.errors++,
      );
    }
  }
  async function watch() {
    for (; performance.now() < end; await sleep(1000)) memory.push(server.mebibytes());
  }
  await Promise.all([watch(), ...Array.from({ length: readers }, read)]);
  const [peak, summed] = (["once", "summed"] as const).map((way) => Math.max(...memory.map((size) => size[way])));
  return { ...result, atRest: memory[0]!.once, peak: peak!, summed: summed! };
}
