import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import { parseInput } from "@/lib/contracts/common";
import { uploadSchema, type Upload, type UploadFields } from "@/lib/contracts/upload";
import { LIMITS } from "@/lib/base/limits";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { readBuildLog } from "@/ingest/parse/build-log";
import { fieldsFromEnvironment } from "@/ingest/upload/ci-environment";
import { sendUpload } from "@/ingest/upload/send-upload";
import { storeUpload, uploadTooLarge, type UploadedFile } from "@/ingest/upload/store-upload";
import { requireFile } from "./files";
import { collect, examples, flagOf } from "./options";
import { setUp } from "./setup";
import { print, printJson, tellTroubles } from "./terminal";

type UploadFlags = UploadFields & { server?: string; json?: boolean; log?: string };

export function addUpload(program: Command): void {
  program
    .command("upload")
    .description("store a run from any CI system; in GitLab CI and GitHub Actions most options fill themselves in")
    .argument("[file...]", "JUnit files, gzipped or not")
    .option("--job <name>", "the job")
    .option("--build <id>", "the build; shards that share one add up")
    .option("--result <result>", "passed, failed, timedout, aborted or error")
    .option("--label <key=value>", "the variant, such as infra=capo or options=ha,misc; repeat it", collect)
    .option("--type <type>", "periodic, postsubmit or presubmit")
    .option("--repo <org/repo>", "the repository")
    .option("--branch <name>", "the branch; for a PR, the one that it is to merge into")
    .option("--commit <sha>", "the commit; for a PR, its base")
    .option("--pull <number>", "the pull or merge request")
    .option("--head <sha>", "the PR's head")
    .option("--log <file>", "the job's log, which explains a failure that has no failed test")
    .option("--url <link>", "where its logs are")
    .option("--started-at <time>", "when it started")
    .option("--finished-at <time>", "when it finished; default: now")
    .option("--server <url>", "send it to this flakeproof, with FLAKEPROOF_TOKEN, and not to the database")
    .option("--json", "print the receipt as JSON")
    .addHelpText(
      "after",
      examples(
        "upload --job e2e --build 42 --result failed --label infra=capo junit.xml",
        "upload --server https://flakeproof.example.org --result passed reports/*.xml",
      ),
    )
    .action(async (names: string[], { server, json, log, ...given }: UploadFlags) => {
      const { label } = parseInput(
        uploadSchema,
        { job: "any", build: "any", result: "passed", label: given.label },
        flagOf,
      );
      const found = fieldsFromEnvironment(process.env, label);
      const fields = {
        ...found,
        ...(given.pull && { type: "presubmit" }),
        // A name that was chosen is meant as it stands.
        ...(given.job && { workflow: undefined }),
        ...given,
        ...(found.label && { label: [...found.label, ...(given.label ?? [])] }),
      };
      const upload = parseInput(uploadSchema, fields, flagOf);
      if (names.reduce((size, name) => size + requireFile(name), 0) > LIMITS.uploadBytes) throw uploadTooLarge();
      const files: UploadedFile[] = [];
      for (const name of names) files.push({ name, content: await readFile(name) });
      if (log !== undefined) files.push(await endOfLog(log));

      const receipt = server === undefined ? await storeHere(upload, files) : await sendUpload(server, fields, files);
      tellTroubles(receipt);
      if (json) printJson(receipt);
      else print(`${receipt.run.job} build ${receipt.run.buildId} (${receipt.run.outcome}): ${receipt.status}.`);
    });
}

/** Only what would be stored of a log is sent. */
async function endOfLog(path: string): Promise<UploadedFile> {
  const size = requireFile(path);
  const { tail, warning } = await readBuildLog({ path, size, read: (consume) => consume(createReadStream(path)) });
  if (warning) tellTroubles({ warnings: [warning] });
  return { name: "log", content: Buffer.from(tail), isLog: true };
}

async function storeHere(upload: Upload, files: readonly UploadedFile[]) {
  const config = await setUp();
  const receipt = await storeUpload(upload, files, config);
  const warnings = await tidyDatabase(config, { leavesHistories: true });
  return { ...receipt, warnings: [...receipt.warnings, ...warnings] };
}
