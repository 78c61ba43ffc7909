import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { InvalidArgumentError, Option, type Command } from "commander";
import { Document } from "yaml";
import { CONFIG_FILE, loadConfig } from "@/lib/config";
import { messageOf, Problem } from "@/lib/base/problem";
import { webUrl } from "@/lib/base/text";
import { sourceAt } from "@/ingest/sources/address";
import { proposeDashboards } from "./init-testgrid";
import { examples, jobsOption } from "./options";
import { PACKAGE_FILE } from "./pages/own-package";
import { planPages } from "./pages/plan";
import { EXIT, print, tell, tellTroubles } from "./terminal";
import { adviceOnUnfollowed } from "./unfollowed";

interface InitFlags {
  jobs?: string[];
  private?: boolean;
  force?: boolean;
  pages?: boolean;
  install?: string;
  url?: string;
}

interface Proposal {
  sources: { url: string; deck?: string; jobs?: string[] }[];
  groups?: { name: string; jobs: string[]; blocking?: true }[];
  testgrid?: Record<string, string>;
  /** What it follows, in words. */
  follows: string;
  advice: string;
  warnings: string[];
  errors: string[];
}

const CHANGE_EXAMPLE = ` To judge a fix, declare it:
 changes:
   - repo: org/repo
     pull: 123
     jobs: ["*-e2e"]`;

export function addInit(program: Command): void {
  program
    .command("init")
    .description(`write a ${CONFIG_FILE} for your project, and with --pages a workflow that publishes its dashboard`)
    .argument(
      "[links...]",
      "a GitHub repo, a GitLab project, one or more TestGrid dashboards or tabs, a Prow run, job-history or pr-history link, a gcsweb link, " +
        "gs:// or s3://bucket[/path], or a directory; leave it out with --pages to keep the config that you have",
    )
    .addOption(jobsOption())
    .option("--private", "use Google's or AWS's default credentials")
    .option("--pages", "also write a GitHub Actions workflow that keeps the dashboard on GitHub Pages")
    .addOption(
      new Option(
        "--install <package>",
        `what the workflow installs, such as a tarball's address or git+URL#COMMIT; default: a copy of this flakeproof, written to ${PACKAGE_FILE}`,
      ).implies({ pages: true }),
    )
    .addOption(
      new Option("--url <url>", "the address of the Pages site; default: that of git's origin")
        .argParser(checkUrl)
        .implies({ pages: true }),
    )
    .option("--force", "replace the files if they exist")
    .addHelpText(
      "after",
      examples(
        "init https://github.com/org/repo",
        "init https://testgrid.k8s.io/sig-cluster-lifecycle-cluster-api-provider-azure --pages",
        "init https://prow.k8s.io/job-history/gs/kubernetes-ci-logs/logs/periodic-cluster-api-e2e-main",
      ),
    )
    .action(init);
}

export function checkUrl(value: string): string {
  const url = webUrl(value);
  if (!url) throw new InvalidArgumentError("Start it with https://.");
  return url.replace(/\/+$/, "");
}

async function init(links: string[], flags: InitFlags): Promise<void> {
  const [link] = links;
  const file = process.env.FLAKEPROOF_CONFIG || CONFIG_FILE;
  if (!link && !(flags.pages && existsSync(file)))
    throw new Problem(
      "bad-input",
      "Give a link to the project's TestGrid dashboard, to one of its Prow jobs, or to it on GitHub or GitLab.",
    );
  if (!link && (flags.jobs || flags.private))
    throw new Problem(
      "bad-input",
      `--jobs and --private need a link. To change the config that you have, edit ${file}.`,
    );
  const keptUrl = link ? undefined : loadConfig().publicUrl?.replace(/\/+$/, "");
  if (keptUrl && flags.url && keptUrl !== flags.url)
    throw new Problem(
      "bad-input",
      `${file} has "publicUrl: ${keptUrl}", and --url says ${flags.url}. Nothing was written. Change publicUrl there, or leave out --url.`,
    );
  const pages = flags.pages ? planPages(file, flags) : undefined;
  const taken = [...(link ? [file] : []), ...(pages?.files.keys() ?? [])].find((name) => existsSync(name));
  if (taken && !flags.force) {
    const keep = pages && taken === file ? ", or leave out the link to keep it" : "";
    throw new Problem("bad-input", `${taken} already exists, and was left as it is. Add --force to replace it${keep}.`);
  }

  // All that can fail is done before the first file is written.
  const proposal = link ? await propose(links, flags) : undefined;
  const others = await Promise.all(
    [...(pages?.files ?? [])].map(async ([name, make]) => ({ name, data: await make() })),
  );
  if (proposal) {
    const sources = proposal.sources.map((source) => ({ ...source, private: flags.private }));
    const document = new Document({
      ...pages?.settings,
      sources,
      groups: proposal.groups,
      testgrid: proposal.testgrid,
    });
    document.comment = CHANGE_EXAMPLE;
    await write(file, document.toString({ lineWidth: 0 }));
    print(`Wrote ${file}, which follows ${proposal.follows}.`);
  }
  for (const { name, data } of others) {
    await write(name, data);
    print(`Wrote ${name}${typeof data === "string" ? "" : ", a copy of this flakeproof for the workflow to install"}.`);
  }
  if (proposal) {
    tellTroubles(proposal);
    tell(`${proposal.advice}${pages ? "" : ', then run "flakeproof serve"'}.`);
    if (proposal.errors.length > 0) process.exitCode = EXIT.failed;
  }
  if (pages) return print(`\n${pages.stepsLeft(loadConfig())}`);
  const advice = await adviceOnUnfollowed().catch(
    (error: unknown) => `The database was not checked for jobs of an earlier config. ${messageOf(error)}`,
  );
  if (advice) tell(advice);
}

async function propose(links: string[], flags: InitFlags): Promise<Proposal> {
  const dashboards = await proposeDashboards(links, flags.jobs);
  if (dashboards) return dashboards;
  const { warnings = [], ...source } = await sourceAt(links[0]!).propose(flags);
  return {
    sources: [source],
    follows: `${source.jobs?.join(", ") ?? "every job"} in ${source.url}`,
    advice: source.jobs ? "Widen its jobs with a glob if you like" : "Narrow it with a jobs list if that is a lot",
    warnings,
    errors: [],
  };
}

async function write(file: string, data: string | Buffer): Promise<void> {
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, data);
  } catch (cause) {
    throw new Problem("conflict", `Could not write ${file}: ${messageOf(cause)}.`, { cause });
  }
}
