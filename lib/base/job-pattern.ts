import { LRUCache } from "lru-cache";
import picomatch from "picomatch";
import { RE2JS } from "re2js";
import { LIMITS } from "./limits";
import { toRe2 } from "./re2-syntax";

export const EVERY_JOB = "*";

const SYNTAX = { bash: true, dot: true, noextglob: true, nonegate: true };
const NEEDS_BACKTRACKING = /\(\?<?[=!]|\\[1-9k]/;

/** Visitors choose globs too, so the cache is bounded. */
const compiled = new LRUCache<string, (job: string) => boolean>({ max: 200, memoMethod: compile });

/** The glob that matches this job and no other. A job's name goes through this before it joins a list of globs. */
export const literalGlob = (job: string): string => job.replace(/[\\*?[\]{}()|"]/g, "\\$&");

const unescaped = (glob: string) => glob.replace(/\\(.)/gs, "$1");

/** Matches in linear time. A name that was typed as it is matches itself too, as GitLab's `test: [a, b]` needs. */
export function jobMatcher(patterns: readonly string[]): (job: string) => boolean {
  if (patterns.includes(EVERY_JOB)) return () => true;
  const isLiteral = (pattern: string) => literalGlob(unescaped(pattern)) === pattern;
  const names = new Set(patterns.map((pattern) => (isLiteral(pattern) ? unescaped(pattern) : pattern)));
  const globs = patterns.filter((pattern) => !isLiteral(pattern)).map((glob) => compiled.memo(glob));
  return (job) => names.has(job) || globs.some((matches) => matches(job));
}

/** The start that every match shares, which can bound a listing. */
export const literalPrefix = (pattern: string): string => unescaped(/^(?:[^*?[{(\\]|\\\W)*/.exec(pattern)![0]);

/** picomatch reads the syntax and RE2 runs the result. The lookaheads that the translation drops only keep a glob from
 * matching the folders `.` and `..`. A glob that cannot be run matches nothing but its own text. */
function compile(glob: string): (job: string) => boolean {
  if (glob.length > LIMITS.globLength || NEEDS_BACKTRACKING.test(glob)) return () => false;
  try {
    // Without its anchors, the expression runs on RE2's fastest engine.
    const expression = RE2JS.compile(toRe2(picomatch.makeRe(glob, SYNTAX).source.replace(/^\^|\$$/g, "")).source);
    return (job) => expression.testExact(job);
  } catch {
    return () => false;
  }
}
