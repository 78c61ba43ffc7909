import { InvalidArgumentError, Option, type Command } from "commander";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { plural } from "@/lib/base/format";
import { Problem } from "@/lib/base/problem";
import { webUrl } from "@/lib/base/text";
import { SECOND } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { linksToStaticSite } from "@/lib/render/markdown/static-links";
import { parseBase } from "@/server/base-path";
import { refusePrivate } from "@/server/publish/private";
import type { PublishOptions } from "@/server/publish/publish";
import { MEGABYTE, PAGES_LIMIT_MB } from "@/server/publish/site-size";
import { examples } from "./options";
import { setUp } from "./setup";
import { print, tell, tellTroubles } from "./terminal";

type Flags = Omit<PublishOptions, "url" | "base"> & { url?: string; includePrivate?: true };

const countOption = (flags: string, description: string, usual: number, least = 0) =>
  new Option(flags, description).default(usual).argParser((value) => {
    if (!/^\d{1,7}$/.test(value) || Number(value) < least)
      throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
    return Number(value);
  });

export function addPublish(program: Command): void {
  program
    .command("publish")
    .description("write the dashboard as files for a static host, such as GitHub Pages")
    .argument("<dir>", "the folder to write to; files that an earlier publish did not write are left alone")
    .option("--url <url>", "the address at which the folder will be served (default: the config's publicUrl)")
    .option("--include-private", "publish also what is not known to be public")
    .addOption(countOption("--runs <count>", "how many runs get a page; the others link to Prow", 500))
    .addOption(
      countOption(
        "--pulls <count>",
        "how many of the latest PRs get a page, besides those watched or commented on",
        50,
      ),
    )
    .addOption(countOption("--max-mb <megabytes>", "refuse a larger site", PAGES_LIMIT_MB, 1))
    .addOption(countOption("--stale-hours <hours>", "pages warn when they are older than this", 12, 1))
    .addHelpText("after", examples("publish site --url https://example.github.io/ci-health"))
    .action(async (dir: string, { url: typedUrl, includePrivate, ...limits }: Flags) => {
      const startedAt = Date.now();
      if (!dir.trim()) throw new Problem("bad-input", "Name the folder to write to.");
      const { url, base } = readUrl(typedUrl ?? loadConfig().publicUrl);
      const config = await setUp();
      if (!includePrivate) {
        const { lookUpVisibility } = await import("@/ingest/github/follow-up");
        tellTroubles({ warnings: await lookUpVisibility() });
        await refusePrivate(currentContext());
      }
      // Without the histories, figures across jobs would be published as incomplete.
      tellTroubles({ warnings: await tidyDatabase(config) });
      const { publish } = await import("@/server/publish/publish");
      tell(`Writing the site for ${url}/ …`);
      const { pages, files, bytes, warnings } = await publish(currentContext(), dir, { ...limits, url, base });
      if (config.comments.length > 0 && (config.publicUrl !== url || !linksToStaticSite(config)))
        warnings.push(
          `For comments to link to this site, put "publicUrl: ${url}" and "staticSite: true" in the config.`,
        );
      tellTroubles({ warnings });
      const [megabytes, seconds] = [(bytes / MEGABYTE).toFixed(1), Math.round((Date.now() - startedAt) / SECOND)];
      print(
        `Published ${plural(pages, "page")} to ${dir}: ${plural(files, "file")}, ${megabytes} MB, in ${seconds} s.`,
      );
    });
}

function readUrl(typed: string | undefined): { url: string; base: string } {
  const example = "such as --url https://example.github.io/ci-health";
  if (typed === undefined)
    throw new Problem("bad-input", `Give the address at which the site will be served, ${example}.`);
  const url = webUrl(typed) && URL.parse(typed);
  const base = url && !url.search && !url.hash && !url.username && !url.password ? parseBase(url.pathname) : null;
  if (!url || base === null)
    throw new Problem("bad-input", `The site's address must be a host and a plain path, ${example}.`);
  return { url: url.origin + base, base };
}
