import picomatch from "picomatch";

export const EVERY_JOB = "*";

/** A name always matches itself, even if it holds glob characters, as GitLab's `test: [a, b]` does. */
export function jobMatcher(patterns: readonly string[]): (job: string) => boolean {
  const names = new Set(patterns);
  // An undeclared PR's patterns are the names of all its jobs, which need no compiling.
  const globs = patterns.filter((pattern) => !/^[\w.-]+$/.test(pattern));
  const matches = picomatch(globs, { bash: true, dot: true, noextglob: true, nonegate: true });
  return (job) => names.has(job) || matches(job);
}

/** The start that every match shares, which can bound a listing. */
export const literalPrefix = (pattern: string): string => /^[^*?[{(\\]*/.exec(pattern)![0];
