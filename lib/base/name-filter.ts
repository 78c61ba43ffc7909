import { distinct } from "./collections";
import { jobMatcher, literalGlob } from "./job-pattern";

export const isGlob = (typed: string): boolean => /[*?[{]/.test(typed);

/** The glob for what someone typed into a filter, or `null` if it matches none of `names`. What was typed is taken as
 * part of a name in any case, else as a glob over whole names, else as a glob over part of one.
 * @example globOfFilter("AKS", ["e2e-aks-main", "unit"]) // "*aks*" */
export function globOfFilter(typed: string, names: readonly string[]): string | null {
  const lower = typed.trim().toLowerCase();
  const parts = names.flatMap((name) => {
    const start = name.toLowerCase().indexOf(lower);
    return start < 0 ? [] : literalGlob(name.slice(start, start + lower.length));
  });
  const spellings = distinct(parts);
  if (spellings.length > 0) return spellings.length === 1 ? `*${spellings[0]}*` : `*{${spellings.join(",")}}*`;
  if (!isGlob(typed)) return null;
  const globs = [typed.trim(), lower].flatMap((glob) => [glob, `*${glob.replace(/^\*+|\*+$/g, "")}*`]);
  return globs.find((glob) => names.some(jobMatcher([glob]))) ?? null;
}

/** Whether a name is among those that a filter picks out of `names`. */
export function nameFilter(typed: string, names: readonly string[]): (name: string) => boolean {
  const [lower, glob] = [typed.toLowerCase(), globOfFilter(typed, names)];
  const matches = glob === null ? () => false : jobMatcher([glob]);
  return (name) => name.toLowerCase().includes(lower) || matches(name);
}
