import { writeFileSync } from "node:fs";
import path from "node:path";
import { chromium, type Locator, type Page } from "playwright";
import { formatCount } from "@/lib/base/format";
import { disconnect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { launchOptions, visit } from "../scripts/browser.mjs";
import { GRID, storeGridJob } from "./grid-job";
import { ROOT, startServer } from "./pages-server";
import type { Row } from "./row";

const FRAME_MS = 17;
const FRAMES = 150;
/** Pixels in each frame. At 60 frames a second, this is a fast spin of a mouse wheel. */
const MOVES = { down: { top: 60, left: 0 }, sideways: { top: 0, left: -60 } };
const PLAIN_PAGE = `<div style="height: 85vh; overflow: auto; background: white">
  <pre style="width: 20000px">${"A line of plain text.\n".repeat(1000)}</pre></div>`;

/** The mean time between frames while a box scrolls, so every dropped frame counts. */
const timeFrames = (box: Locator, move: { top: number; left: number }): Promise<number> =>
  box.evaluate(
    async (element, { move, frames }) => {
      const from = element.scrollTop + element.scrollLeft;
      const start = await new Promise<number>(requestAnimationFrame);
      let now = start;
      for (let frame = 0; frame < frames; frame++) {
        element.scrollBy(move);
        now = await new Promise<number>(requestAnimationFrame);
      }
      const moved = element.scrollTop + element.scrollLeft - from;
      if (Math.abs(moved / frames - move.top - move.left) > 5) throw new Error(`It scrolled by only ${moved} px.`);
      return (now - start) / frames;
    },
    { move, frames: FRAMES },
  );

/** Every test and every run, with nothing folded. */
async function openWholeGrid(page: Page, origin: string): Promise<Locator> {
  await visit(page, `${origin}/jobs/${GRID.job}?rows=all`);
  await page.locator(`.grid[aria-rowcount="${GRID.tests + 1}"]`).waitFor();
  await page.locator("button", { hasText: "Show older runs" }).click();
  await page.locator(".grid-runs button").evaluateAll((folds: HTMLElement[]) => folds.forEach((fold) => fold.click()));
  const grid = page.locator(`.grid[aria-colcount="${GRID.runs + 1}"]`);
  await grid.scrollIntoViewIfNeeded();
  return grid;
}

export async function benchGrid(folder: string): Promise<Row[]> {
  const environment = { ...process.env };
  process.env.DATABASE_URL = `file:${path.join(folder, "grid.db")}`;
  process.env.FLAKEPROOF_CONFIG = path.join(folder, "flakeproof.yaml");
  writeFileSync(process.env.FLAKEPROOF_CONFIG, "sources: []\n");
  try {
    await migrate(path.join(ROOT, "prisma"));
    await storeGridJob().finally(disconnect);
    const server = await startServer(["--no-sync"]);
    return await measure(server.origin).finally(server.stop);
  } finally {
    for (const name of ["DATABASE_URL", "FLAKEPROOF_CONFIG"]) delete process.env[name];
    Object.assign(process.env, environment);
  }
}

async function measure(origin: string): Promise<Row[]> {
  const options = launchOptions();
  // Where there is no graphics card, Chromium imitates one, which takes a whole frame's time for any page.
  const browser = await chromium.launch({ ...options, args: [...options.args, "--disable-gpu"] });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    const rows: Row[] = [];
    for (const [direction, move] of Object.entries(MOVES)) {
      await page.goto("about:blank");
      await page.setContent(PLAIN_PAGE);
      const plain = await timeFrames(page.locator("div"), { ...move, left: -move.left });
      const ms = await timeFrames(await openWholeGrid(page, origin), move);
      rows.push({
        work: `Scroll ${formatCount(GRID.tests)} tests by ${GRID.runs} runs, ${direction}`,
        measured: `${ms.toFixed(1)} ms a frame`,
        baseline: `${plain.toFixed(1)} ms, plain text`,
        target: `${FRAME_MS} ms`,
        met: ms <= FRAME_MS,
      });
    }
    return rows;
  } finally {
    await browser.close();
  }
}
