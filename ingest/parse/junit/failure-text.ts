import { LIMITS } from "@/lib/base/limits";
import { plainText } from "@/lib/base/text";

/** Each end has room for the colour codes that are stripped later. */
const RAW_END = 4 * LIMITS.failureTextEnd;

const keepEnds = (text: string, over = 2 * RAW_END) =>
  text.length > over ? text.slice(0, RAW_END) + text.slice(-RAW_END) : text;

/** Cuts only now and then, so that many small pieces take linear time. */
export const append = (text: string, piece: string): string => keepEnds(text + piece, 4 * RAW_END);

const clean = (raw: string) => raw && plainText(keepEnds(raw)).trim();

/** A failure's message and body, or the body alone if it repeats the message. */
export function combine(rawMessage: string, rawBody: string): string {
  const [message, body] = [clean(rawMessage), clean(rawBody)];
  if (!message || !body) return message || body;
  // XML turns an attribute's line breaks into spaces.
  const flat = (text: string) => text.replace(/[\n\t]/g, " ");
  return flat(body).includes(flat(message)) ? body : `${message}\n${body}`;
}

/** A runner that starts each test as a program knows only how the program ended. These endings name no cause. */
const BARE_ENDING =
  /^(?:(?:test )?(?:failed|failure|error)|(?:(?:process |test )?(?:exited|failed) with (?:error |exit )?|exit )(?:code|status):? -?\d+)?\.?$/i;
/** These endings are causes, to which the program's output adds detail. */
const TELLING_ENDING =
  /^(?:timeout|timed out|segfault|exception|illegal|(?:subprocess|child) \w+|exited (?:with|due to) signal.{0,40}|(?:required|error) regular expression .{0,200}|[^\n]{1,400} exit (?:status|code) \d+\.?|failed in step \S+)$/is;
const BAZEL_PREAMBLE =
  /^(?:Generated test\.(?:log|err)\b.*|exec \$\{PAGER.*|Executing tests from .*(?:\n-{20,})?)$\n?/gm;

/** Whether a failure's own text leaves the reason to what the test printed. */
export const needsOutput = (text: string): boolean => BARE_ENDING.test(text) || TELLING_ENDING.test(text);

/** The text of a failure that `needsOutput`. A bare ending is kept only if nothing was printed. */
export function withOutput(text: string, rawOutput: string): string {
  const output = clean(rawOutput).replace(BAZEL_PREAMBLE, "").trim();
  return !output ? text : BARE_ENDING.test(text) ? output : `${text}\n${output}`;
}
