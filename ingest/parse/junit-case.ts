import { KIB, LIMITS } from "@/lib/domain/limits";
import type { TestStatus } from "@/lib/domain/run";
import { clipFailureText, oneLine, plainText, shorten } from "@/lib/domain/text";

/** One testcase element that ran. */
export interface JUnitCase {
  suite: string;
  classname: string;
  name: string;
  status: Exclude<TestStatus, "skipped">;
  seconds: number | null;
  message: string | null;
}

/** Room at each end for the colour codes that are stripped later. */
const RAW_END = 4 * LIMITS.failureTextEnd;
const RETRY_FAILURE = /Failure recorded during attempt \d+:/;
const RETRY_NOTICE = /Attempt #\d+ .{0,16}Failed.{0,8}\. +Retrying/;
const RETRY_TEXT = 8 * KIB;

export const cleanName = (name: string | undefined): string =>
  shorten(oneLine(name ?? ""), LIMITS.testNameLength).trim();

const keepEnds = (text: string) => (text.length > 3 * RAW_END ? text.slice(0, RAW_END) + text.slice(-RAW_END) : text);

/** Gathers the children of one testcase element. */
export class CaseReader {
  private hasFailed = false;
  private isSkipped = false;
  private wasRetried = false;
  private failureText = "";
  private retryText = "";
  private child: { kind: "failure" | "retry" | "stderr"; message: string; body: string } | null = null;

  constructor(
    private readonly suite: string,
    private readonly attributes: Record<string, string>,
  ) {}

  /** Returns whether the child's text is wanted. */
  openChild(name: string, { message = "" }: Record<string, string>): boolean {
    if (name === "failure" || name === "error") {
      this.hasFailed = true;
      this.child = { kind: "failure", message, body: "" };
    } else if (name === "flakyFailure" || name === "flakyError") {
      this.wasRetried = true;
      this.child = { kind: "retry", message, body: "" };
    } else if (name === "system-err" && !this.hasFailed) {
      this.child = { kind: "stderr", message, body: "" };
    } else if (name === "skipped") {
      this.isSkipped = true;
    }
    return this.child !== null;
  }

  get wantsText(): boolean {
    return this.child !== null;
  }

  addText(piece: string): void {
    if (!this.child) return;
    const text = this.child.body + piece;
    if (this.child.kind === "stderr") this.lookForGinkgoRetry(text);
    this.child.body = this.child.kind === "stderr" ? text.slice(-RETRY_TEXT) : keepEnds(text);
  }

  closeChild(): void {
    if (this.child && this.child.kind !== "stderr") {
      const [message, body] = [plainText(keepEnds(this.child.message)).trim(), plainText(this.child.body).trim()];
      const text = body.includes(message) ? body : `${message}\n${body}`.trim();
      if (this.child.kind === "retry") this.retryText ||= text;
      else this.failureText = keepEnds(`${this.failureText}\n\n${text}`.trim());
    }
    this.child = null;
  }

  /** `null` if it was skipped. A failure outranks a skip. */
  finish(): JUnitCase | null {
    if (this.isSkipped && !this.hasFailed) return null;
    const status = this.hasFailed ? "failed" : this.wasRetried ? "flaky" : "passed";
    return {
      suite: this.suite,
      classname: cleanName(this.attributes.classname),
      name: cleanName(this.attributes.name),
      status,
      seconds: parseSeconds(this.attributes.time),
      message: status === "passed" ? null : clipFailureText(this.hasFailed ? this.failureText : this.retryText),
    };
  }

  /** A spec that Ginkgo retried is written as a plain pass. Only its timeline tells. */
  private lookForGinkgoRetry(text: string): void {
    const failure = this.retryText ? null : RETRY_FAILURE.exec(text);
    if (failure) {
      const rest = text.slice(failure.index + failure[0].length, failure.index + RETRY_TEXT);
      this.retryText = plainText(rest)
        .split(/\n\s*(?:< Exit |Attempt #)/)[0]!
        .trim();
    }
    this.wasRetried ||= failure !== null || RETRY_NOTICE.test(text);
  }
}

/** Surefire writes thousands separators, and other tools a decimal comma. "1,234" could be either, so is unknown. */
function parseSeconds(text = ""): number | null {
  const plain = /^\d{1,3}(,\d{3})+\.\d*$/.test(text)
    ? text.replaceAll(",", "")
    : text.replace(/^(\d+),(\d{1,2}|\d{4,})$|^(0),(\d+)$/, "$1$3.$2$4");
  const seconds = plain.trim() === "" ? NaN : Number(plain);
  return Number.isFinite(seconds) && seconds >= 0 ? seconds : null;
}
