#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { disconnect } from "@/lib/db/client";
import { explainFault } from "@/lib/base/database-fault";
import { ASK_DOCTOR, isProblem, systemCodeOf } from "@/lib/base/problem";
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

// On a machine with memory to spare, V8 lets the heap grow to four times what is in use before it collects.
setFlagsFromString("--heap-growing-percent=30");

const program = new Command("flakeproof")
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError("Add --help to see the options.")
  .exitOverride();
for (const add of [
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
])
  add(program);

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => (systemCodeOf(error) === "EPIPE" ? process.exit() : Promise.reject(error)));
// The server's background sync must not outlive it, however it ends.
process.once("disconnect", () => process.exit()).channel?.unref();

try {
  await program.parseAsync();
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
