/** Starts at a root, a drive or a home, or climbs out of the working folder. */
const LEAVES_PROJECT = /^([\\/~]|[A-Za-z]:)|(^|[\\/])\.\.[\\/]/;
const MAX_PARTS = 20;

/** The names to show for uploaded files. A path inside the project is kept. Any other would tell everyone how the
 * uploader's machine is laid out, so it keeps only as much of its end as tells it from the other files. */
export function publicNames(names: readonly string[]): string[] {
  const partsOf = (name: string) => name.split(/[\\/]/).filter((part) => !/^(\.{0,2}|~|[A-Za-z]:)$/.test(part));
  const shown = new Map<string, string>();
  let unsettled = [...new Set(names)].map((name) => ({ name, parts: partsOf(name) }));
  for (let length = 1; unsettled.length > 0; length++) {
    const uses = new Map<string, number>();
    const ends = unsettled.map(({ parts }) => parts.slice(-length).join("/"));
    for (const end of ends) uses.set(end, (uses.get(end) ?? 0) + 1);
    unsettled = unsettled.filter(({ name, parts }, index) => {
      shown.set(name, ends[index]!);
      return uses.get(ends[index]!)! > 1 && length < Math.min(parts.length, MAX_PARTS);
    });
  }
  return names.map((name) => (LEAVES_PROJECT.test(name) ? shown.get(name)! : name));
}
