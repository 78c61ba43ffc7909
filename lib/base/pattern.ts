import { createContext, Script } from "node:vm";
import { RE2JS } from "re2js";
import { toRe2 } from "./re2-syntax";

type Flags = "" | "i" | "m" | "im";
type Match = { groups?: Record<string, string> };

/** The part of RegExp that users' patterns need. */
export interface Pattern {
  source: string;
  test(text: string): boolean;
  exec(text: string): Match | null;
}

/** RE2's time is the text's length times the pattern's size, so a stranger's pattern is also limited in size. */
const MAX_STRANGERS_SIZE = 2000;
const BACKTRACKING_MILLISECONDS = 250;
const MAX_OVERRUNS = 4;

/** A regular expression from the config, or `null` if it is not one. It runs in linear time, unless it has a
 * lookaround or a backreference: then it runs under a time limit. */
export function parsePattern(typed: string, flags: Flags = ""): Pattern | null {
  const source = withJavaScriptGroups(typed);
  const linear = attempt(() => compile(source, flags));
  return linear?.isExact ? linear.pattern : attempt(() => timeLimited(new RegExp(source, flags), linear?.pattern));
}

/** A regular expression that anyone may have written, or `null` if it is not one or cannot run in linear time. */
export function parseStrangersPattern(typed: string, flags: Flags = ""): Pattern | null {
  if (typed.length > MAX_STRANGERS_SIZE) return null;
  const linear = attempt(() => compile(withJavaScriptGroups(typed), flags));
  return linear?.isExact && linear.size <= MAX_STRANGERS_SIZE ? linear.pattern : null;
}

/** A pattern that matches this text and nothing else. */
export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** People come from Go, which spells a named group with a P. */
const withJavaScriptGroups = (typed: string) => typed.replaceAll("(?P<", "(?<");

function attempt<T>(parse: () => T): T | null {
  try {
    return parse();
  } catch {
    return null;
  }
}

function compile(source: string, flags: Flags) {
  const { source: translated, groups, isExact } = toRe2(source);
  const expression = RE2JS.compile(flags ? `(?${flags})${translated}` : translated);
  const pattern: Pattern = {
    source,
    test: (text) => expression.test(text),
    exec(text) {
      const match = expression.test(text) ? expression.exec(text) : null;
      return (
        match && {
          groups: Object.fromEntries(groups.flatMap((name, at) => (name ? [[name, match[at + 1] ?? ""]] : []))),
        }
      );
    },
  };
  return { pattern, isExact, size: expression.programSize() };
}

/** Only the texts that the looser, linear pattern matches reach the backtracking engine, which a script's timeout is
 * the one way to interrupt. A pattern that keeps running out of time is switched off, which bounds its total cost. */
function timeLimited(expression: RegExp, looser: Pattern | undefined): Pattern {
  const script = new Script("expression.exec(text)");
  const scope = createContext({ expression, text: "" });
  let overruns = 0;
  function exec(text: string): Match | null {
    if (overruns >= MAX_OVERRUNS || looser?.test(text) === false) return null;
    try {
      scope.text = text;
      return script.runInContext(scope, { timeout: BACKTRACKING_MILLISECONDS }) as Match | null;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      const outcome = ++overruns < MAX_OVERRUNS ? "which counts as no match" : "and is now switched off";
      console.warn(
        `The pattern ${expression.source} took over ${BACKTRACKING_MILLISECONDS} ms on one text, ${outcome}. ` +
          "Write it without lookarounds and backreferences.",
      );
      return null;
    }
  }
  return { source: expression.source, exec, test: (text) => exec(text) !== null };
}
