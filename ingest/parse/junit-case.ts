import { LIMITS } from "@/lib/base/limits";
import type { TestStatus } from "@/lib/domain/run/run";
import { clipFailureText, oneLine, plainText, shorten } from "@/lib/base/text";
import { GinkgoTimeline } from "./ginkgo-timeline";
import { append, combine, needsOutput, withOutput } from "./junit/failure-text";
import type { Attributes } from "./xml";

/** One testcase element that ran. */
export interface JUnitCase {
  suite: string;
  /** What else sets its suite apart: the host, which for Playwright is the project, and any outer suites. */
  scope?: string;
  classname: string;
  name: string;
  status: Exclude<TestStatus, "skipped">;
  seconds: number | null;
  message: string | null;
}

/** GoogleTest and CTest say in a testcase's `status` or `result`, and nowhere else, that it did not run. */
const NOT_RUN = /^(?:not_?run|disabled|suppressed|skip(?:ped)?|ignored|pending)$/i;

export const isOutput = (element: string): boolean => element === "system-out" || element === "system-err";

export function cleanName(name = ""): string {
  const clean = oneLine(name.slice(0, 4 * LIMITS.testNameLength)).trim();
  return clean.length > LIMITS.testNameLength ? plainText(shorten(clean, LIMITS.testNameLength)) : clean;
}

/** Gathers the children of one testcase element. */
export class CaseReader {
  private hasFailed = false;
  private isSkipped = false;
  private wasRetried = false;
  private failureText = "";
  private retryText = "";
  private output = "";
  private timeline: GinkgoTimeline | null = null;
  private child: { kind: "failure" | "retry" | "system-out" | "system-err"; message: string; body: string } | null =
    null;

  constructor(
    private readonly suite: string,
    readonly attributes: Attributes,
  ) {}

  /** Returns whether the child's text is wanted. */
  openChild(name: string, attributes: Attributes): boolean {
    if (name === "failure" || name === "error") {
      this.hasFailed = true;
      this.child = { kind: "failure", message: attributes("message") ?? "", body: "" };
    } else if (name === "flakyFailure" || name === "flakyError") {
      this.wasRetried = true;
      this.child = { kind: "retry", message: attributes("message") ?? "", body: "" };
    } else if (name === "system-out" || name === "system-err") {
      if (this.hasFailed ? needsOutput(this.failureText) : !this.isSkipped) {
        this.child = { kind: name, message: "", body: "" };
        this.output += this.output && "\n";
      }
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
    if (this.child.kind === "system-err" && !this.hasFailed) (this.timeline ??= new GinkgoTimeline()).add(piece);
    if (isOutput(this.child.kind)) this.output = append(this.output, piece);
    else this.child.body = append(this.child.body, piece);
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
    const { attributes, hasFailed, failureText } = this;
    if (
      !hasFailed &&
      (this.isSkipped || NOT_RUN.test(attributes("status") ?? "") || NOT_RUN.test(attributes("result") ?? ""))
    )
      return null;
    const ginkgoRetry = this.timeline?.firstFailure() ?? null;
    // Flank marks a test that passed on a retry, and may keep its failed attempts as failures.
    const isFlaky = attributes("flaky") === "true" || (!hasFailed && (this.wasRetried || ginkgoRetry !== null));
    const status = isFlaky ? "flaky" : hasFailed ? "failed" : "passed";
    const text = !hasFailed
      ? this.retryText || (ginkgoRetry ?? "")
      : needsOutput(failureText)
        ? withOutput(failureText, this.output)
        : failureText;
    return {
      suite: this.suite,
      scope: "",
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
