/** A path as a site's base, with no final slash, or null if it holds characters that a page would have to escape. */
export function parseBase(typed: string): string | null {
  const names = typed.split("/").filter(Boolean);
  const isPlain = names.every((name) => /^[\w.~%@+-]+$/.test(name) && !/^\.\.?$/.test(name));
  return isPlain ? names.map((name) => `/${name}`).join("") : null;
}

/** A request's address as Next knows it. One that lacks the base is served too, since some proxies take it off, and
 * probes need not know it. */
export function withoutBase(url: string, base: string): string {
  if (!base) return url;
  const [, path = "", query = ""] = /^([^?]*)(.*)$/s.exec(url)!;
  const rest = `${path}/`.startsWith(`${base}/`) ? path.slice(base.length) : path;
  // Next would redirect a spare slash to an address without the base.
  return `/${rest.split("/").filter(Boolean).join("/")}${query}`;
}
