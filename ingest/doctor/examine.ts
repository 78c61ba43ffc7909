import { plural } from "@/lib/base/format";
import { messageOf } from "@/lib/base/problem";
import { hideSecrets } from "@/lib/base/secrets";
import { oneLine } from "@/lib/base/text";
import { loadConfig, type Config, type SourceConfig } from "@/lib/config";
import { sourceAt } from "../sources/address";
import { selectionOf } from "../sync/open-sync";
import { examineDatabase } from "./database";
import { Examination, failed, ok, type Finding } from "./examination";
import { examineGitHub } from "./github";
import { examinePublicUrl } from "./public-url";

export interface Section {
  subject: string;
  findings: Finding[];
}

interface Options {
  /** For each check. */
  timeLimit: number;
  prismaFolder: string;
  sourcesOf(config: Config): SourceConfig[];
}

/** Tries what flakeproof assumes of each service, side by side, and changes nothing. No secret is in the result.
 * A check that has run out of time may still be waiting afterwards. */
export async function examine({ timeLimit, prismaFolder, sourcesOf }: Options): Promise<Section[]> {
  const exams: Examination[] = [];
  function begin(subject: string): Examination {
    exams.push(new Examination(subject, timeLimit));
    return exams.at(-1)!;
  }
  const ofConfig = begin("Config");
  const loaded = await ofConfig.check("file", async () => {
    const config = loadConfig();
    const counts = `${plural(config.sources.length, "source")} and ${plural(config.changes.length, "change")}`;
    const which = config.isBuiltIn
      ? "There is none, so the built-in config applies to a database that is empty or its own"
      : "It is valid";
    return { ...ok(`${which}, with ${counts}.`), value: { config, sources: sourcesOf(config) } };
  });
  const { config, sources = [] } = loaded ?? {};
  if (sources.length === 0) ofConfig.skip(["sources"], config ? "The config has none." : "It needs the config.");

  const tested = Promise.all(sources.map((source) => examineSource(begin(`Source ${source.url}`), source, config!)));
  await Promise.all([
    tested,
    examineGitHub(begin("GitHub"), config, tested),
    examineDatabase(begin("Database"), prismaFolder),
    config
      ? examinePublicUrl(begin("publicUrl"), config)
      : begin("publicUrl").skip(["dashboard"], "It needs the config."),
  ]);
  if (process.env.FLAKEPROOF_SLACK_WEBHOOK) begin("Slack").skip(["webhook"], "Only posting a message would show it.");

  const clean = (text: string) => hideSecrets(oneLine(text));
  return exams.map(({ subject, findings }) => ({
    subject: clean(subject),
    findings: findings.map((finding) => ({ ...finding, detail: clean(finding.detail) })),
  }));
}

async function examineSource(exam: Examination, entry: SourceConfig, config: Config): Promise<string | void> {
  try {
    return await sourceAt(entry.url, config.sources).examine(exam, entry, selectionOf(entry, config));
  } catch (error) {
    exam.note("listing", failed(messageOf(error)));
  }
}
