import { KIB } from "@/lib/base/limits";
import { plainText } from "@/lib/base/text";

const RETRY_FAILURE = /Failure recorded during attempt \d{1,9}:/;
const RETRY_NOTICE = /Attempt #\d{1,9} .{0,16}Failed.{0,8}\. {1,9}Retrying/;
const LONGEST_MARK = 100;
const FAILURE_TEXT = 8 * KIB;

/** A spec that Ginkgo retried is written as a plain pass. Only its timeline, in system-err, tells. */
export class GinkgoTimeline {
  private unread = "";
  private failure: string | null = null;
  private wasRetried = false;

  add(piece: string): void {
    if (this.failure === null) this.unread += piece;
    else if (this.failure.length < FAILURE_TEXT) this.failure += piece;
    if (this.unread.length > FAILURE_TEXT) this.search();
  }

  /** Why the first attempt failed, as far as the timeline says, or `null` if there was no retry. */
  firstFailure(): string | null {
    this.search();
    if (this.failure === null) return this.wasRetried ? "" : null;
    return plainText(this.failure.slice(0, FAILURE_TEXT))
      .split(/\n[ \t]*(?:< Exit |Attempt #)/)[0]!
      .trim();
  }

  private search(): void {
    const found = RETRY_FAILURE.exec(this.unread);
    if (found) this.failure = this.unread.slice(found.index + found[0].length);
    this.wasRetried ||= RETRY_NOTICE.test(this.unread);
    this.unread = found ? "" : this.unread.slice(-LONGEST_MARK);
  }
}
