import { Option, type Command } from "commander";
import { currentContext } from "@/lib/config/context";
import { changeQuery, changeSchema } from "@/lib/contracts/changes";
import { parseInput } from "@/lib/contracts/common";
import { changeAsText } from "@/lib/render/change-text";
import { changeAsMarkdown } from "@/lib/render/markdown/change";
import { getChangeReport } from "@/lib/reports/change/changes";
import { ANSWERS, type Answer } from "@/lib/judge/verdict/answer";
import { VERDICTS, type Verdict } from "@/lib/stats/thresholds";
import { examples, flagOf } from "./options";
import { setUp } from "./setup";
import { EXIT, print, printJson, tell } from "./terminal";
import { withStaticLinks } from "@/lib/render/markdown/static-links";

interface VerdictFlags {
  json?: boolean;
  markdown?: boolean;
  requireOverall?: Verdict | Answer;
}

const GATES = [...VERDICTS, ...ANSWERS].filter((gate) => gate !== "no-data");

export function addVerdict(program: Command): void {
  program
    .command("verdict")
    .description("say whether a change fixed its jobs, from the stored runs")
    .argument("<change>", "a change's ID, or a PR as org/repo#N")
    .option("--json", "print it as the API gives it")
    .addOption(new Option("--markdown", "print it for a PR comment").conflicts("json"))
    .addOption(
      new Option("--require-overall <verdict>", "exit 1 unless the change has this verdict, or this answer").choices(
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
        "verdict kubernetes-sigs/cluster-api-provider-azure#6329 --require-overall gone",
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
            : changeAsText(change, publicUrl),
        );

      const [required, { verdict, answer }] = [flags.requireOverall, change.overall];
      if (required === undefined || required === verdict || required === answer) return;
      tell(`Required ${required} overall, but it is ${verdict}${answer === verdict ? "" : `: ${answer}`}.`);
      process.exitCode = EXIT.failed;
    });
}
