import type { Command } from "commander";
import { currentContext } from "@/lib/config/context";
import { parseInput } from "@/lib/contracts/common";
import { digestQuery, digestSchema } from "@/lib/contracts/pasting";
import { getDigest } from "@/lib/reports/board/digest";
import { digestAsMarkdown } from "@/lib/render/markdown/digest";
import { examples, flagOf } from "./options";
import { setUp } from "./setup";
import { print, printJson } from "./terminal";
import { withStaticLinks } from "@/lib/render/markdown/static-links";

export function addDigest(program: Command): void {
  program
    .command("digest")
    .description(
      "print the week in Markdown: what is failing, new, gone or back, shifts, and changes that were decided",
    )
    .option("--days <number>", "how many days it covers, up to 31 (default: 7)")
    .option("--to <time>", "when it ends (default: with the newest stored run)")
    .option("--group <name>", "only the jobs of one of the config's groups")
    .option("--json", "print it as the API gives it")
    .addHelpText("after", examples("digest", "digest --days 14 --to 2026-06-11"))
    .action(async (flags: { json?: boolean }) => {
      const query = parseInput(digestQuery, flags, flagOf);
      const { publicUrl } = await setUp();
      const digest = await getDigest(currentContext(), query);
      if (flags.json) printJson(digestSchema.parse(digest));
      else print(withStaticLinks(currentContext(), digestAsMarkdown(currentContext(), digest, publicUrl, query)));
    });
}
