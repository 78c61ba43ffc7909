// Makes the manual's images again, from the demo.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright";
import { launchOptions, visit } from "./browser.mjs";
import { ROOT } from "./tools.mjs";

const CHANGE = "/changes/ha-management-cluster";
const IMAGES = [
  { name: "change", page: CHANGE, height: 750 },
  { name: "change-dark", page: CHANGE, height: 750, colorScheme: "dark" },
  { name: "home", page: "/", height: 900 },
  { name: "job", page: "/jobs/periodic-nimbus-e2e-main", height: 1100 },
  { name: "pull", page: "/pulls/example-org/cluster-api-provider-nimbus/1434", height: 500 },
];

const demo = spawn(process.execPath, [path.join(ROOT, "dist/cli.js"), "demo", "--port", "0"], {
  stdio: ["ignore", "pipe", "inherit"],
  env: { ...process.env, FLAKEPROOF_LOG_LEVEL: "warn" },
});
try {
  let baseURL;
  for await (const line of createInterface(demo.stdout)) if ((baseURL = /is at (\S+)/.exec(line)?.[1])) break;
  const browser = await chromium.launch(launchOptions());
  for (const { name, page: address, height, colorScheme } of IMAGES) {
    const page = await browser.newPage({ baseURL, colorScheme, timezoneId: "UTC", viewport: { width: 1200, height } });
    await visit(page, address);
    await page.screenshot({ path: path.join(ROOT, `docs/images/${name}.png`) });
  }
  await browser.close();
} finally {
  if (demo.kill()) await once(demo, "exit");
}
