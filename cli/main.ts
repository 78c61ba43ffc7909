#!/usr/bin/env node
import { systemCodeOf } from "@/lib/base/problem";
import { needsTightHeap, runWithTightHeap } from "./tight-heap";

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => (systemCodeOf(error) === "EPIPE" ? process.exit() : Promise.reject(error)));
// The server's background sync must not outlive it, however it ends.
process.once("disconnect", () => process.exit()).channel?.unref();

const args = process.argv.slice(2);
// The commands are loaded only by the process that runs them.
if (needsTightHeap(args)) await runWithTightHeap(import.meta.filename, args);
else await (await import("./run")).run(args);
// A service that never answered doctor still holds its connection open.
if (args[0] === "doctor") process.stdout.write("", () => process.stderr.write("", () => process.exit()));
