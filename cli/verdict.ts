import { Option, type Command } from "commander";
import { currentContext } from "@/lib/config/context";
import { changeQuery, changeSchema, type ChangeReport } from "@/lib/contracts/changes";
import { parseInput } from "@/lib/contracts/common";
import { changeAsText } from "@/lib/render/change-text";
import { changeAsMarkdown } from "@/lib/render/markdown/change";
import { getChangeReport } from "@/lib/reports/change/changes";
import { VERDICTS, type Verdict } from "@/lib/stats/thresholds";
import { examples, flagOf } from "./options";
import { setUp } from "./setup";
import { EXIT, print, printJson, tell } from "./terminal";
import { withStaticLinks } from "@/lib/render/markdown/static-links";

interface VerdictFlags {
  json?: boolean;
  markdown?: boolean;
  require?: Verdict;
  requireOverall?: Verdict;
}

const GATES = VERDICTS.filter((verdict) => verdict !== "no-data");

export function addVerdict(program: Command): void {
  program
    .command("verdict")
    .description("say whether a change fixed its jobs, from the stored runs")
    .argument("<change>", "a change's ID, or a PR as org/repo#N")
    .option("--json", "print it as the API gives it")
    .addOption(new Option("--markdown", "print it for a PR comment").conflicts("json"))
    .addOption(
      new Option("--require <verdict>", "exit 1 unless every job that has data has this verdict, and one has").choices(
        GATES,
      ),
    )
    .addOption(
      new Option("--require-overall <verdict>", "exit 1 unless the overall verdict is this, and still holds").choices(
        GATES,
      ),
    )
    .option("--from <time>", "count the runs before from this time")
    .option("--to <time>", "count the runs after up to this time")
    .option("--as-of <time>", "count only runs that had finished by then")
    .addHelpText(
      "after",
      examples(
        "verdict ha-management-cluster --require-overall improved",
        "verdict kubernetes-sigs/cluster-api-provider-azure#6329 --require improved",
      ),
    )
    .action(async (id: string, flags: VerdictFlags) => {
      const query = parseInput(changeQuery, { ...flags, id }, (key) => (key === "id" ? "The change" : flagOf(key)));
      const { publicUrl } = await setUp();
      const change = await getChangeReport(currentContext(), query);
      if (flags.json) printJson(changeSchema.parse(change));
      else
        print(
          flags.markdown
            ? withStaticLinks(currentContext(), changeAsMarkdown(currentContext(), change, publicUrl, query))
            : changeAsText(change),
        );

      const misses = [missOfJobs(change, flags.require), missOfOverall(change, flags.requireOverall)];
      for (const miss of misses) if (miss) tell(miss);
      if (misses.some(Boolean)) process.exitCode = EXIT.failed;
    });
}

function missOfJobs({ comparisons }: ChangeReport, required: Verdict | undefined): string | null {
  const withData = comparisons.filter(({ verdict }) => verdict !== "no-data");
  const others = withData
    .filter(({ verdict }) => verdict !== required)
    .map(({ job, verdict }) => `${job} is ${verdict}`);
  if (!required || (withData.length > 0 && others.length === 0)) return null;
  return `Required ${required}, but ${others.join(", and ") || "no job has runs on both sides"}.`;
}

function missOfOverall(
  { overall: { verdict, returnedAt } }: ChangeReport,
  required: Verdict | undefined,
): string | null {
  if (!required || (verdict === required && returnedAt === null)) return null;
  return `Required ${required} overall, but it ${verdict === required ? "has relapsed" : `is ${verdict}`}.`;
}
