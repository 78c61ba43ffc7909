import { LIMITS } from "@/lib/base/limits";
import type { TestStatus } from "@/lib/domain/run/run";
import { clipFailureText, oneLine, plainText, shorten } from "@/lib/base/text";
import { GinkgoTimeline } from "./ginkgo-timeline";
import type { Attributes } from "./xml";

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

export function cleanName(name = ""): string {
  const clean = oneLine(name.slice(0, 4 * LIMITS.testNameLength)).trim();
  return clean.length > LIMITS.testNameLength ? plainText(shorten(clean, LIMITS.testNameLength)) : clean;
}

const keepEnds = (text: string, over = 2 * RAW_END) =>
  text.length > over ? text.slice(0, RAW_END) + text.slice(-RAW_END) : text;

/** Cuts only now and then, so that many small pieces take linear time. */
const append = (text: string, piece: string) => keepEnds(text + piece, 4 * RAW_END);

/** The body alone if it repeats the message, whose line breaks XML has turned into spaces. */
function combine(rawMessage: string, rawBody: string): string {
  const [message, body] = [rawMessage, rawBody].map((text) => text && plainText(keepEnds(text)).trim());
  if (!message || !body) return message || body!;
  const flat = (text: string) => text.replace(/[\n\t]/g, " ");
  return flat(body).includes(flat(message)) ? body : `${message}\n${body}`;
}

/** Gathers the children of one testcase element. */
export class CaseReader {
  private hasFailed = false;
  private isSkipped = false;
  private wasRetried = false;
  private failureText = "";
  private retryText = "";
  private timeline: GinkgoTimeline | null = null;
  private child: { kind: "failure" | "retry" | "stderr"; message: string; body: string } | null = null;

  constructor(
    private readonly suite: string,
    private readonly attributes: Attributes,
  ) {}

  /** Returns whether the child's text is wanted. */
  openChild(name: string, attributes: Attributes): boolean {
    if (name === "failure" || name === "error") {
      this.hasFailed = true;
      this.child = { kind: "failure", message: attributes("message") ?? "", body: "" };
    } else if (name === "flakyFailure" || name === "flakyError") {
      this.wasRetried = true;
      this.child = { kind: "retry", message: attributes("message") ?? "", body: "" };
    } else if (name === "system-err" && !this.hasFailed) {
      this.child = { kind: "stderr", message: "", body: "" };
    } else if (name === "skipped") {
      this.isSkipped = true;
    }
    return this.child !== null;
  }

  get wantsText(): boolean {
    return this.child !== null;
  }

  addText(piece: string): void {
    if (this.child?.kind === "stderr") (this.timeline ??= new GinkgoTimeline()).add(piece);
    else if (this.child) this.child.body = append(this.child.body, piece);
  }

  closeChild(): void {
    if (this.child?.kind === "retry") this.retryText ||= combine(this.child.message, this.child.body);
    if (this.child?.kind === "failure") {
      const text = combine(this.child.message, this.child.body);
      if (text) this.failureText = append(this.failureText, this.failureText ? `\n\n${text}` : text);
    }
    this.child = null;
  }

  /** `null` if it was skipped. A failure outranks a skip. */
  finish(textEnd: number): JUnitCase | null {
    if (this.isSkipped && !this.hasFailed) return null;
    const ginkgoRetry = this.timeline?.firstFailure() ?? null;
    const status = this.hasFailed ? "failed" : this.wasRetried || ginkgoRetry !== null ? "flaky" : "passed";
    const text = this.hasFailed ? this.failureText : this.retryText || (ginkgoRetry ?? "");
    return {
      suite: this.suite,
      classname: cleanName(this.attributes("classname")),
      name: cleanName(this.attributes("name")),
      status,
      seconds: parseSeconds(this.attributes("time")),
      message: status === "passed" ? null : clipFailureText(text, textEnd),
    };
  }
}

/** Surefire writes thousands separators, and other tools a decimal comma. "1,234" could be either, so is unknown. */
function parseSeconds(text = ""): number | null {
  const plain = !text.includes(",")
    ? text
    : /^\d{1,3}(,\d{3})+\.\d*$/.test(text)
      ? text.replaceAll(",", "")
      : text.replace(/^(\d+),(\d{1,2}|\d{4,})$|^(0),(\d+)$/, "$1$3.$2$4");
  const seconds = plain.trim() === "" ? NaN : Number(plain);
  return Number.isFinite(seconds) && seconds >= 0 ? seconds : null;
}
