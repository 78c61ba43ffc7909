import { SECOND } from "@/lib/base/time";
import type { LogFormat } from "../pipelines/downloads";
import type { Step } from "./answers";

const STAMP = /^\ufeff?(\d{4}-\d\d-\d\dT[\d:.]+Z) ?/;
/** The runner opens a step with its script and its variables, in a group. */
const HEADER = "##[group]Run ";
const CLEAN_UP = /^(?:Post job cleanup\.|Cleaning up orphan processes)$/;
/** These follow any error, and say nothing of it. */
export const AFTERMATH = /^(?:Process completed with exit code \d+|The operation was canceled)\.?$/;
export const TIMED_OUT = /^The job .*exceeded the maximum execution time|^The action .*has timed out/;

/** As GitHub shows it, so that a log and an annotation give the same error. */
export const asError = (message: string): string => (/^\w*error\b/i.test(message) ? message : `Error: ${message}`);

interface Part {
  from: number;
  isCleanUp: boolean;
  errorAt?: number;
}

/** Steps are not numbered in a log. The failed one is the first with an error at the time when that step ended, since
 * a step that may fail leaves an error too. */
export class ActionsLog implements LogFormat {
  timedOut = false;
  private readonly parts: Part[] = [{ from: 0, isCleanUp: false }];
  private range?: [from: number, to: number];
  private isInHeader = false;

  constructor(private readonly step: Step | undefined) {}

  scan(line: string, index: number): void {
    const text = line.replace(STAMP, "");
    const isCleanUp = CLEAN_UP.test(text);
    if (isCleanUp || text.startsWith(HEADER)) this.parts.push({ from: index, isCleanUp });
    if (text.startsWith("##[error]")) this.parts.at(-1)!.errorAt = Date.parse(STAMP.exec(line)?.[1] ?? "") || 0;
  }

  clean(line: string, index: number): string | null {
    const [from, to] = (this.range ??= this.findRange());
    if (index < from || index >= to) return null;
    const text = line.replace(STAMP, "").split("\r").at(-1)!;
    const [, marker, rest = ""] =
      /^(?:##)?\[(error|warning|notice|debug|command|group|endgroup)\](.*)/s.exec(text) ?? [];
    const isHeader = this.isInHeader || text.startsWith(HEADER);
    this.isInHeader = isHeader && marker !== "endgroup" && marker !== "error";
    if (marker === "error" && text.startsWith("##")) {
      this.timedOut ||= TIMED_OUT.test(rest);
      return AFTERMATH.test(rest) ? null : asError(rest);
    }
    if (isHeader) return null;
    if (!marker || (!text.startsWith("##") && marker !== "command")) return text;
    return marker === "group" ? rest : null;
  }

  private findRange(): [number, number] {
    const { parts, step } = this;
    const endedAt = Math.max(step?.started_at ?? 0, (step?.completed_at ?? 0) - SECOND);
    const part =
      parts.find(({ errorAt }) => errorAt !== undefined && errorAt >= endedAt) ??
      parts.findLast(({ errorAt }) => errorAt !== undefined) ??
      parts.findLast(({ isCleanUp }) => !isCleanUp)!;
    return [part.from, parts[parts.indexOf(part) + 1]?.from ?? Infinity];
  }
}
