import { formatCount } from "@/lib/base/format";
import { Problem } from "@/lib/base/problem";

export const MEGABYTE = 1_000_000;
/** GitHub Pages refuses a site of over 1 GB. */
export const PAGES_LIMIT_MB = 1000;

const FEWER_RUNS_STORED = 'store fewer, with retentionDays in the config or "flakeproof forget"';
/** The first that matches a file is its part of the site. */
const PARTS = [
  { name: "runs", pattern: /\/jobs\/[^/]+\/runs\//, remedy: "lower --runs" },
  { name: "PRs", pattern: /\/pulls\/|\/changes\/[^/]*~23/, remedy: "lower --pulls" },
  { name: "changes", pattern: /\/changes\//, remedy: "declare fewer, or name their jobs" },
  { name: "errors and tests", pattern: /\/(errors|tests)\//, remedy: FEWER_RUNS_STORED },
  { name: "jobs", pattern: /\/jobs\//, remedy: 'follow fewer, and drop the others with "flakeproof forget"' },
];

/** Adds up a site as it is written, and refuses it as soon as it is too large. */
export class SiteSize {
  bytes = 0;
  private readonly byPart = new Map<(typeof PARTS)[number], number>();

  constructor(private readonly maxMegabytes: number) {}

  add(file: string, bytes: number): void {
    this.bytes += bytes;
    const part = PARTS.find(({ pattern }) => pattern.test(file));
    if (part) this.byPart.set(part, (this.byPart.get(part) ?? 0) + bytes);
    if (this.bytes <= this.maxMegabytes * MEGABYTE) return;
    const limit =
      this.maxMegabytes === PAGES_LIMIT_MB
        ? "1 GB, the most that GitHub Pages takes"
        : `${formatCount(this.maxMegabytes)} MB`;
    const parts = [...this.byPart]
      .sort(([, a], [, b]) => b - a)
      .map(([{ name, remedy }, size]) => `  ${name}, ${(size / MEGABYTE).toFixed(1)} MB so far: ${remedy}`);
    const lines = [`The site is over ${limit}. To narrow it:`, ...parts, "If your host takes more, raise --max-mb."];
    throw new Problem("over-limit", lines.join("\n"));
  }
}
