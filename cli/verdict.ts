import { Option, type Command } from "commander";
import { currentContext } from "@/lib/config/context";
import { changeQuery, changeSchema } from "@/lib/contracts/changes";
import { parseInput } from "@/lib/contracts/common";
import { changeAsMarkdown, changeAsText } from "@/lib/render/markdown/change";
import { getChangeReport } from "@/lib/reports/change/changes";
import { VERDICTS, type Verdict } from "@/lib/stats/thresholds";
import { examples, flagOf } from "./options";
import { setUp } from "./setup";
import { EXIT, print, printJson, tell } from "./terminal";

interface VerdictFlags {
  json?: boolean;
  markdown?: boolean;
  require?: Verdict;
}

export function addVerdict(program: Command): void {
  program
    .command("verdict")
    .description("say whether a change fixed its jobs, from the stored runs")
    .argument("<change>", "a change's ID, or a PR as org/repo#N")
    .option("--json", "print it as the API gives it")
    .addOption(new Option("--markdown", "print it for a PR comment").conflicts("json"))
    .addOption(
      new Option("--require <verdict>", "exit 1 unless every job that has data has this verdict, and one has").choices(
        VERDICTS.filter((verdict) => verdict !== "no-data"),
      ),
    )
    .option("--from <time>", "count the runs before from this time")
    .option("--to <time>", "count the runs after up to this time")
    .option("--as-of <time>", "count only runs that had finished by then")
    .addHelpText(
      "after",
      examples(
        "verdict ha-management-cluster",
        "verdict kubernetes-sigs/cluster-api-provider-azure#6329 --require improved",
      ),
    )
    .action(async (id: string, flags: VerdictFlags) => {
      const query = parseInput(changeQuery, { ...flags, id }, (key) => (key === "id" ? "The change" : flagOf(key)));
      const { publicUrl } = await setUp();
      const change = await getChangeReport(currentContext(), query);
      if (flags.json) printJson(changeSchema.parse(change));
      else print(flags.markdown ? changeAsMarkdown(currentContext(), change, publicUrl, query) : changeAsText(change));

      const withData = change.comparisons.filter(({ verdict }) => verdict !== "no-data");
      const others = withData
        .filter(({ verdict }) => verdict !== flags.require)
        .map(({ job, verdict }) => `${job} is ${verdict}`);
      if (!flags.require || (withData.length > 0 && others.length === 0)) return;
      tell(`Required ${flags.require}, but ${others.join(", and ") || "no job has runs on both sides"}.`);
      process.exitCode = EXIT.failed;
    });
}
