import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { Document } from "yaml";
import { CONFIG_FILE } from "@/lib/config";
import { messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { openSource } from "@/ingest/sources/open-source";
import { examples, jobsOption } from "./options";
import { print, tell } from "./terminal";
import { adviceOnUnfollowed } from "./unfollowed";

const CHANGE_EXAMPLE = ` To judge a fix, declare it:
 changes:
   - repo: org/repo
     pull: 123
     jobs: ["*-e2e"]`;

export function addInit(program: Command): void {
  program
    .command("init")
    .description(`write a ${CONFIG_FILE} for another project`)
    .argument(
      "<url>",
      "a Prow run, job-history or pr-history link, a gcsweb link, gs:// or s3://bucket[/path], or a directory",
    )
    .addOption(jobsOption())
    .option("--private", "use Google's or AWS's default credentials")
    .option("--force", "replace the file if there is one")
    .addHelpText(
      "after",
      examples("init https://prow.k8s.io/job-history/gs/kubernetes-ci-logs/logs/periodic-cluster-api-e2e-main"),
    )
    .action(async (url: string, flags: { jobs?: string[]; private?: boolean; force?: boolean }) => {
      const file = process.env.FLAKEPROOF_CONFIG || CONFIG_FILE;
      const proposed = await openSource({ url, private: flags.private }).propose(flags.jobs);
      const source = { ...proposed, private: flags.private };
      const document = new Document({ sources: [source] });
      document.comment = CHANGE_EXAMPLE;
      await writeFile(file, document.toString({ lineWidth: 0 }), { flag: flags.force ? "w" : "wx" }).catch(
        (cause: unknown) => {
          if (systemCodeOf(cause) === "EEXIST")
            throw new Problem("bad-input", `${file} already exists, and was left as it is. Add --force to replace it.`);
          throw new Problem("conflict", `Could not write ${file}: ${messageOf(cause)}.`, { cause });
        },
      );
      print(`Wrote ${file}, which follows ${source.jobs?.join(", ") ?? "every job"} in ${source.url}.`);
      tell(
        `${source.jobs ? "Widen its jobs with a glob if you like" : "Narrow it with a jobs list if that is a lot"}, then run "flakeproof serve".`,
      );
      const advice = await adviceOnUnfollowed().catch(
        (error: unknown) => `The database was not checked for jobs of an earlier config. ${messageOf(error)}`,
      );
      if (advice) tell(advice);
    });
}
