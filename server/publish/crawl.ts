import { Problem } from "@/lib/base/problem";
import { staticFileOf } from "@/lib/contracts/site/files";
import type { Catalog } from "@/lib/contracts/site/site";
import { isUnwatchedChange } from "@/lib/contracts/site/target";
import { answersOf } from "./answers";
import type { Renderer, Wanted } from "./renderers";

/** A static host serves this file for an unknown address. */
export const NOT_FOUND = { file: "/404.html", address: "/404.html" };

const wantedAt = (addresses: readonly string[]): Wanted[] =>
  addresses.flatMap((address) => staticFileOf(address) ?? []);

/** Renders the roots, every file that a page links to, and each page's answers from the API. It returns warnings.
 * `onWritten` may throw to end it. */
export async function crawl(
  renderers: Renderer[],
  catalog: Catalog,
  roots: string[],
  onWritten: (file: string, bytes: number) => void,
): Promise<string[]> {
  const [known, linked] = [new Set<string>(), new Set<string>()];
  const waiting: Wanted[] = [];
  const refused: (Wanted & { status: number })[] = [];
  function add(wanted: Wanted) {
    if (!known.has(wanted.file)) waiting.push(wanted);
    known.add(wanted.file);
  }
  function follow(link: Wanted) {
    linked.add(link.file);
    add(link);
  }
  async function render(renderer: Renderer, wanted: Wanted) {
    const { file, address } = wanted;
    const { status, bytes, fault, links } = await renderer.render({ file, address });
    if (fault) throw new Problem("conflict", `${address} could not be published. ${fault}`);
    if (bytes !== undefined) onWritten(file, bytes);
    if (status !== 200) refused.push({ ...wanted, status });
    else if (file.endsWith(".html") && !address.includes("?") && !isUnwatchedChange(catalog, address))
      wantedAt(answersOf(address)).forEach(add);
    links.forEach(follow);
  }

  add(NOT_FOUND);
  wantedAt(roots).forEach(follow);
  const idle = [...renderers];
  const working = new Set<Promise<void>>();
  for (let next = 0; next < waiting.length || working.size > 0;) {
    const renderer = next < waiting.length ? idle.pop() : undefined;
    if (!renderer) {
      await Promise.race(working);
      continue;
    }
    const work: Promise<void> = render(renderer, waiting[next++]!).then(() => {
      working.delete(work);
      idle.push(renderer);
    });
    working.add(work);
  }
  // An answer that nothing links to may need a query, and then it is rightly missing.
  return refused.flatMap(({ file, address, status }) =>
    linked.has(file) ? `${address} is linked to, but answers ${status}.` : [],
  );
}
