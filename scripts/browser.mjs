import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright";

/** The headless shell opens a page with half the work, since it draws no window around it. */
export const SHELL = "chromium-headless-shell";
const NAMES = [SHELL, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** `CHROMIUM_PATH`, else one on `PATH`, else Playwright's own. */
export function findBrowser() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return process.env.CHROMIUM_PATH || [...onPath, chromium.executablePath()].find((file) => existsSync(file));
}

export const launchOptions = () => ({
  executablePath: findBrowser(),
  args: ["--disable-quic", "--disable-background-networking"],
});

/** Opens a page, and waits until its script has taken over every chart that shows. */
export async function visit(page, address) {
  await page.goto(address);
  await page.locator("next-route-announcer").waitFor({ state: "attached" });
  await page.waitForFunction(
    () =>
      ![...document.querySelectorAll(".explorable:not(:has(.recharts-scatter-symbol))")].some((one) =>
        one.checkVisibility(),
      ),
  );
}
