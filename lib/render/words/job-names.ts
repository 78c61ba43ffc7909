import { distinct, groupBy } from "@/lib/base/collections";

/** A piece of a job's name. All of them, joined, are the name. */
export interface NamePart {
  text: string;
  /** `kind` is a first word that differs between the jobs, such as "pull-" or "periodic-". `shared` is left out. */
  role: "kind" | "shared" | "own";
}

/** A list's column has room for about this many characters. */
const ROOM = 32;
/** Two names may share words by chance. So many are a family. */
const LEAST_FAMILY = 3;

const wordsOf = (name: string): string[] => name.split(/(?<=[-_/ ])/);
const bare = (word: string) => word.replace(/[-_/ ]$/, "");
const shownOf = (parts: readonly NamePart[]) => parts.filter(({ role }) => role !== "shared");
const textOf = (parts: readonly NamePart[]) => parts.map(({ text }) => text).join("");

/** Marks the prefix that all names share, which may follow a first word that tells their kinds apart. */
function dropPrefix(names: NamePart[][]): void {
  const isShared = (place: number) =>
    names.every((words) => place < words.length - 1 && words[place]!.text === names[0]![place]!.text);
  const start = isShared(0) ? 0 : 1;
  for (let place = start; isShared(place); place++) {
    for (const words of names) {
      words[place]!.role = "shared";
      if (start > 0) words[0]!.role = "kind";
    }
  }
}

/** Where names are still too long, those that begin alike are a family, and drop the words that they all go on or end with. */
function dropFamilyWords(names: NamePart[][], depth = 1): void {
  for (const family of groupBy(names, (words) => textOf(shownOf(words).slice(0, depth))).values()) {
    const rests = family.map((words) => shownOf(words).slice(depth));
    const isLong = family.some((words) => textOf(shownOf(words)).length > ROOM);
    // Further in, a few jobs share words that a reader needs, such as a platform's name.
    const least = depth === 1 ? LEAST_FAMILY - 1 : Math.max(LEAST_FAMILY, names.length / 3);
    if (family.length < least || !isLong || depth > 2) continue;
    for (const end of [0, -1]) {
      const isShared = (rest: NamePart[]) => rest.length > 1 && rest.at(end)!.text === rests[0]!.at(end)!.text;
      while (rests.every(isShared)) for (const rest of rests) rest.splice(end, 1)[0]!.role = "shared";
    }
    dropFamilyWords(family, depth + 1);
  }
}

/** Joins neighbours of one role. What is shown does not end in a hyphen. */
function joinParts(words: readonly NamePart[]): NamePart[] {
  const last = shownOf(words).at(-1);
  const parts: NamePart[] = [];
  for (const word of words) {
    const text = word === last && word !== words.at(-1) ? bare(word.text) : word.text;
    if (parts.at(-1)?.role === word.role) parts.at(-1)!.text += text;
    else parts.push({ text, role: word.role });
    if (text !== word.text) parts.push({ text: word.text.slice(text.length), role: "shared" });
  }
  return parts;
}

/** Finds what each of `names` shares with the others. No two of them are left looking alike.
 * @example jobSplitterOf(["pull-shop-e2e", "periodic-shop-unit"])("pull-shop-e2e") // kind "pull-", shared "shop-", own "e2e" */
export function jobSplitterOf(names: readonly string[]): (name: string) => NamePart[] {
  const all = distinct(names).map((name) => wordsOf(name).map((text): NamePart => ({ text, role: "own" })));
  if (all.length > 1) dropPrefix(all);
  dropFamilyWords(all);
  const split = new Map(all.map((words) => [textOf(words), joinParts(words)]));
  const whole = (name: string): NamePart[] => [{ text: name, role: "own" }];
  for (;;) {
    const alike = [...groupBy(split, ([, parts]) => textOf(shownOf(parts))).values()].filter(
      ({ length }) => length > 1,
    );
    if (alike.length === 0) return (name) => split.get(name) ?? whole(name);
    for (const [name] of alike.flat()) split.set(name, whole(name));
  }
}

/** Names a job without what it shares with the rest of `names`. No two of them get the same short name. */
export function jobShortenerOf(names: readonly string[]): (name: string) => string {
  const split = jobSplitterOf(names);
  return (name) => textOf(shownOf(split(name)));
}
