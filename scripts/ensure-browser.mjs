import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { findBrowser, SHELL } from "./browser.mjs";
import { runTool } from "./tools.mjs";

// As root on Debian, which is usually a container, the system's package brings its libraries and fonts with it.
if (!findBrowser() && process.getuid?.() === 0 && existsSync("/etc/debian_version")) {
  console.error("Installing Chromium with apt-get, for the browser tests.");
  const options = {
    stdio: ["ignore", "ignore", "inherit"],
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  };
  spawnSync("apt-get", ["update"], options);
  spawnSync("apt-get", ["install", "-y", "--no-install-recommends", SHELL, "fonts-dejavu-core"], options);
}
if (!findBrowser()) runTool("playwright/cli.js", ["install", "--no-shell", "chromium"]);
