import { Command, CommanderError } from "commander";
import { disconnect } from "@/lib/db/client";
import { explainFault } from "@/lib/base/database-fault";
import { ASK_DOCTOR, isProblem } from "@/lib/base/problem";
import manifest from "@/package.json";
import { addBackup } from "./backup";
import { addComment } from "./comment";
import { addDemo } from "./demo";
import { addDeploy } from "./deploy";
import { addDigest } from "./digest";
import { addDoctor } from "./doctor";
import { addForget } from "./forget";
import { addImport } from "./import";
import { addInit } from "./init";
import { addPublish } from "./publish";
import { addServe } from "./serve";
import { addShow } from "./show";
import { addState } from "./state";
import { addSync } from "./sync";
import { EXIT, tell } from "./terminal";
import { addUpload } from "./upload";
import { addVerdict } from "./verdict";
import { addWorker } from "./worker";

const COMMANDS = [
  addServe,
  addPublish,
  addDemo,
  addSync,
  addShow,
  addVerdict,
  addComment,
  addDigest,
  addInit,
  addDoctor,
  addImport,
  addUpload,
  addForget,
  addBackup,
  addState,
  addDeploy,
  addWorker,
];

/** Runs one command, and leaves its status in `process.exitCode`. Only a fault of the program's own is thrown. */
export async function run(args: readonly string[]): Promise<void> {
  const program = new Command("flakeproof")
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError("Add --help to see the options.")
    .exitOverride();
  for (const add of COMMANDS) add(program);

  try {
    await program.parseAsync(args, { from: "user" });
  } catch (thrown) {
    const error = explainFault(thrown);
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.wrongCall;
    } else if (isProblem(error)) {
      tell(error.message);
      // Other commands also call services that doctor does not try.
      const isOfConfigured = ["sync", "comment"].includes(program.args[0] ?? "");
      if (
        error.code === "database" ||
        (isOfConfigured && isProblem(error, "source-refused", "source-unavailable", "unauthorized"))
      )
        tell(ASK_DOCTOR);
      process.exitCode = isProblem(error, "bad-input", "bad-config", "not-found") ? EXIT.wrongCall : EXIT.failed;
    } else {
      throw error;
    }
  } finally {
    await disconnect();
  }
}
