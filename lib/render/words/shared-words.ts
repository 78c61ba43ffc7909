/** Joins those that are there. */
export const sentences = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(" ");

/** The moment of a past view follows it. */
export const AS_IT_STOOD = "As it stood on";

export const onBranch = (branch?: string | null): string => (branch ? ` on ${branch}` : "");

export const nameOfFix = ({ pull, title }: { pull?: number | null; title: string }): string =>
  pull ? `#${pull}` : `"${title}"`;

/** Less than this is not worth setting apart. */
const LEAST_SHARED = 12;

function sharedWords(names: readonly string[][]): number {
  const [first = []] = names;
  const shortest = names.reduce((least, words) => Math.min(least, words.length), Infinity);
  let count = 0;
  // Every name keeps at least one word of its own.
  while (count < shortest - 1 && names.every((words) => words[count] === first[count])) count++;
  return count;
}

/** Divides a name into the words that all of `names` start with, its own, and those that all end with.
 * @example splitterOf(["Creates a cluster on AKS", "Creates a cluster on VMs"])(…) // ["Creates a cluster on ", "AKS", ""] */
export function splitterOf(names: readonly string[]): (name: string) => [start: string, own: string, end: string] {
  if (names.length < 2) return (name) => ["", name, ""];
  const lengthOf = (all: string[][]) => {
    const { length } = all[0]!
      .slice(0, sharedWords(all))
      .map((word) => `${word} `)
      .join("");
    return length >= LEAST_SHARED ? length : 0;
  };
  const start = lengthOf(names.map((name) => name.split(" ")));
  const end = lengthOf(names.map((name) => name.slice(start).split(" ").reverse()));
  return (name) => [name.slice(0, start), name.slice(start, name.length - end), name.slice(name.length - end)];
}
