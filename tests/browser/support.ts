import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { test as base, expect } from "playwright/test";

const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");

export const DEMO_PULLS = "/pulls/example-org/cluster-api-provider-nimbus";
export const PHONE = { width: 360, height: 740 };
export const clipboardOf = (page) => page.evaluate(() => navigator.clipboard.readText());

export const test = base.extend({
  /** Fails a test whose page logs an error or asks another host for anything. */
  async page({ page }, provide) {
    const troubles = [];
    page.on("pageerror", ({ message }) => troubles.push(message));
    page.on(
      "console",
      (entry) => entry.type() === "error" && !/status of 404/.test(entry.text()) && troubles.push(entry.text()),
    );
    page.on(
      "request",
      (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && troubles.push(request.url()),
    );
    await provide(page);
    expect(troubles).toEqual([]);
  },

  /** An empty folder in which to use the command line as a new user would. */
  async project({ page }, provide) {
    const folder = mkdtempSync(path.join(tmpdir(), "flakeproof-browser-"));
    const options = { cwd: folder, env: { ...process.env, DATABASE_URL: "", FLAKEPROOF_CONFIG: "" } };
    const servers = [];
    await provide({
      folder,
      run: (...args) => promisify(execFile)(process.execPath, [CLI, ...args], options),
      async serve(args = [], env = {}) {
        const server = spawn(process.execPath, [CLI, "serve", "--port", "0", ...args], {
          ...options,
          env: { ...options.env, ...env },
          stdio: ["ignore", "pipe", "ignore"],
        });
        servers.push(server);
        for await (const line of createInterface(server.stdout))
          if (line.startsWith("flakeproof is at")) return line.split(" ").at(-1);
        throw new Error("The server did not start.");
      },
    });
    await page.goto("about:blank");
    await Promise.all(servers.map((server) => server.kill() && once(server, "exit")));
    rmSync(folder, { recursive: true, force: true });
  },
});
