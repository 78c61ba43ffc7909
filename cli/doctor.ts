import path from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { SECOND } from "@/lib/base/time";
import type { Status } from "@/ingest/doctor/examination";
import type { Section } from "@/ingest/doctor/examine";
import manifest from "@/package.json";
import { examples, jobsOption } from "./options";
import { chooseSources } from "./sync";
import { EXIT, print, printJson } from "./terminal";

interface DoctorFlags {
  jobs?: string[];
  private?: boolean;
  timeout: number;
  json?: boolean;
}

const LONGEST_TIMEOUT = 600;
/** Those that change how a service is reached. Only their names are shown. */
const VARIABLES =
  /^(FLAKEPROOF_.*|DATABASE_URL|PGSSL.*|GITHUB_(TOKEN|API_URL)|GITLAB_(TOKEN|HOST)|STORAGE_EMULATOR_HOST|GOOGLE_.*|AWS_.*|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("try the sources, GitHub, the database and publicUrl, change nothing, and say what to mend")
    .argument("[source...]", "as for sync; default: the config's sources")
    .addOption(jobsOption())
    .option("--private", "use Google's or AWS's default credentials")
    .option("--timeout <seconds>", "how long each check may take", parseTimeout, 10)
    .option("--json", "print the findings as JSON")
    .addHelpText("after", examples("doctor", "doctor gs://kubernetes-ci-logs --jobs 'periodic-cluster-api-e2e-*'"))
    .action(async (named: string[], flags: DoctorFlags) => {
      const { examine } = await import("@/ingest/doctor/examine");
      const sections = await examine({
        timeLimit: flags.timeout * SECOND,
        prismaFolder: path.join(PACKAGE_ROOT, "prisma"),
        sourcesOf: (config) => chooseSources(named, flags, config),
      });
      const about = {
        version: manifest.version,
        node: process.versions.node,
        platform: `${process.platform} ${process.arch}`,
        variables: Object.keys(process.env)
          .filter((name) => VARIABLES.test(name) && process.env[name])
          .sort(),
      };
      if (flags.json) printJson({ ...about, sections });
      else {
        print(`flakeproof ${about.version}, Node.js ${about.node}, ${about.platform}`);
        print(`Variables set: ${about.variables.join(", ") || "none"}`);
        print(["", ...sections.map(sectionAsText), summaryOf(sections)].join("\n"));
      }
      process.exitCode = countOf("failed", sections) > 0 ? EXIT.failed : EXIT.done;
    });
}

function parseTimeout(value: string): number {
  if (!(Number(value) > 0 && Number(value) <= LONGEST_TIMEOUT))
    throw new InvalidArgumentError(`Write a number of seconds, up to ${LONGEST_TIMEOUT}.`);
  return Number(value);
}

const countOf = (wanted: Status, sections: readonly Section[]) =>
  sections.flatMap(({ findings }) => findings).filter(({ status }) => status === wanted).length;

function sectionAsText({ subject, findings }: Section): string {
  const lines = findings.map(
    ({ status, check, detail }) =>
      `  ${(status === "failed" ? "FAILED" : status).padEnd(11)}${check.padEnd(13)}${detail}`,
  );
  return [subject, ...lines, ""].join("\n");
}

function summaryOf(sections: readonly Section[]): string {
  const [failed, warned, untried, fine] = (["failed", "warning", "not tried", "ok"] as const).map((status) =>
    countOf(status, sections),
  );
  const counts = `${failed} failed, ${warned} with a warning, ${untried} not tried, ${fine} ok.`;
  return failed ? `${counts} For a bug report, paste all of this: tokens and passwords are left out.` : counts;
}
