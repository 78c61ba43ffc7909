import { Command, CommanderError } from "commander";
import { disconnect } from "@/lib/db/client";
import { explainFault } from "@/lib/base/database-fault";
import { ASK_DOCTOR, isProblem } from "@/lib/base/problem";
import manifest from "@/package.json";
import { EXIT, tell } from "./terminal";

/** In the order of the help. Loading them all takes longer than many a command, so one that is called is loaded alone. */
const COMMANDS = [
  { names: ["serve"], load: async () => (await import("./serve")).addServe },
  { names: ["publish"], load: async () => (await import("./publish")).addPublish },
  { names: ["demo"], load: async () => (await import("./demo")).addDemo },
  { names: ["sync"], load: async () => (await import("./sync")).addSync },
  { names: ["show"], load: async () => (await import("./show")).addShow },
  { names: ["verdict"], load: async () => (await import("./verdict")).addVerdict },
  { names: ["comment"], load: async () => (await import("./comment")).addComment },
  { names: ["digest"], load: async () => (await import("./digest")).addDigest },
  { names: ["init"], load: async () => (await import("./init")).addInit },
  { names: ["doctor"], load: async () => (await import("./doctor")).addDoctor },
  { names: ["import"], load: async () => (await import("./import")).addImport },
  { names: ["upload"], load: async () => (await import("./upload")).addUpload },
  { names: ["forget"], load: async () => (await import("./forget")).addForget },
  { names: ["backup", "restore"], load: async () => (await import("./backup")).addBackup },
  { names: ["state"], load: async () => (await import("./state")).addState },
  { names: ["deploy"], load: async () => (await import("./deploy")).addDeploy },
  { names: ["worker", "background"], load: async () => (await import("./worker")).addWorker },
];

/** Runs one command, and leaves its status in `process.exitCode`. Only a fault of the program's own is thrown. */
export async function run(args: readonly string[]): Promise<void> {
  const program = new Command("flakeproof")
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError("Add --help to see the options.")
    .exitOverride();
  const called = COMMANDS.find(({ names }) => names.includes(args[0] ?? ""));
  for (const { load } of called ? [called] : COMMANDS) (await load())(program);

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
