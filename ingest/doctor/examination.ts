import { isProblem, messageOf, systemCodeOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";

export type Status = "ok" | "warning" | "failed" | "not tried";

export interface Outcome {
  status: Status;
  detail: string;
}

export interface Finding extends Outcome {
  check: string;
}

const outcomeWith =
  (status: Status) =>
  (detail: string): Outcome => ({ status, detail });
export const ok = outcomeWith("ok");
export const warning = outcomeWith("warning");
export const failed = outcomeWith("failed");
export const notTried = outcomeWith("not tried");

/** The checks of one service. Each has a time limit, and none throws. */
export class Examination {
  readonly findings: Finding[] = [];
  /** What to do about a service that does not answer. */
  ifSilent = "";

  constructor(
    readonly subject: string,
    private readonly timeLimit: number,
  ) {}

  note(check: string, outcome: Outcome): void {
    this.findings.push({ check, ...outcome });
  }

  skip(checks: readonly string[], why: string): void {
    for (const check of checks) this.note(check, notTried(why));
  }

  /** Gives the `value` that `work` hands on to later checks, or nothing if it threw or ran out of time. Findings keep
   * the order in which their checks began. */
  async check<T>(check: string, work: () => Promise<Outcome & { value?: T }>): Promise<T | undefined> {
    const place = this.findings.push({ check, ...notTried("") }) - 1;
    let timer: NodeJS.Timeout | undefined;
    const silence = new Promise<Outcome>((resolve) => {
      const advice = [this.ifSilent, "If it is only slow, raise --timeout."].filter(Boolean).join(" ");
      timer = setTimeout(() => resolve(failed(`No answer in ${this.timeLimit / SECOND} s. ${advice}`)), this.timeLimit);
    });
    const { value, ...outcome }: Outcome & { value?: T } = await Promise.race([work().catch(asFailure), silence]);
    clearTimeout(timer);
    this.findings[place] = { check, ...outcome };
    return value;
  }
}

const asFailure = (error: unknown): Outcome =>
  failed(
    isProblem(error) ? error.message : `Unexpected: ${messageOf(error) || systemCodeOf(error)}. Please report it.`,
  );
