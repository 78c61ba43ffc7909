import { plainText } from "@/lib/base/text";
import type { LogFormat } from "../pipelines/downloads";

/** Newer runners start each line with its time and its stream. */
const STAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z [0-9a-f]{2}[OE][ +]?/;
const SECTION = /section_(start|end):\d+:([\w.-]+)(?:\[[^\]]*\])?\r?/g;
/** The runner's own sections, up to the script. Any other name is a job's own, within its script. */
const BEGINS = /^(?:prepare_(?:executor|script)|get_sources|restore_cache|download_artifacts|(?:step|build)_script)$/;
const ENDS = /^(?:after_script|archive_cache|upload_artifacts|cleanup_file_variables)/;
const VERDICT = /^ERROR: Job failed(?: \(system failure\))?: (.*)/;
const ONLY_EXITED = /^(?:command terminated with )?exit (?:code|status) \d+$/;
/** The runner's words before a script, and its echo of each command. */
const RUNNERS_OWN = /^(?:Executing "\w+" stage|Using (?:docker image|effective pull policy) |\$ )/;

/** Keeps the last section that the runner began before it cleaned up, and its verdict if that says anything. */
export class GitLabTrace implements LogFormat {
  private from = 0;
  private to = Infinity;

  scan(line: string, index: number): void {
    for (const [, edge, name = ""] of line.matchAll(SECTION)) {
      if (edge !== "start" || index > this.to) continue;
      if (BEGINS.test(name)) this.from = index;
      else if (ENDS.test(name)) this.to = index;
    }
  }

  clean(line: string, index: number): string | null {
    const text = plainText(line.replace(STAMP, "").replace(SECTION, "").split("\r").at(-1)!);
    const verdict = VERDICT.exec(text)?.[1];
    if (verdict !== undefined) return ONLY_EXITED.test(verdict.trim()) ? null : `ERROR: ${verdict}`;
    if (!text && line.includes("section_")) return null;
    return index < this.from || index >= this.to || RUNNERS_OWN.test(text) ? null : text;
  }
}
