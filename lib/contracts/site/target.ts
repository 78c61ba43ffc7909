import { jobPath } from "../links";
import { splitHref, staticFileOf } from "./files";
import { currentSite, placeOfRun, type Catalog } from "./site";

/** What a link becomes: an address, its own text with no address, or nothing at all. */
export interface Target {
  href?: string;
  isLeftOut?: boolean;
}

/** A link that only moves the page to another moment is an action, and its words mean nothing without it. */
const MOMENTS = ["at", "asOf", "frozen"];

/** Where a link to one of the server's addresses leads on this site. `here` is the path of the page that has it. */
export function targetOf(href: string, here = "/"): Target {
  const { base, catalog, onLink } = currentSite();
  if (!/^(\/(?!\/)|\?)/.test(href)) return { href };
  if (!catalog) return { href: href.startsWith("/") ? base + href : href };

  const whole = href.startsWith("?") ? here + href : underCurrentName(catalog, href);
  const { path } = splitHref(whole);
  const place = placeOf(catalog, path);
  if (place !== true) return { href: place };
  const found = staticFileOf(whole, isUnwatchedChange(catalog, path));
  if (!found) return {};
  // Without its fields, a link to another page still shows its subject, but one to this page would do nothing.
  if (path === here && found.dropped.length > 0)
    return { isLeftOut: found.dropped.some((field) => MOMENTS.includes(field)) };
  onLink?.(found.file, found.address);
  return { href: base + found.href };
}

/** The address of a file or an API route, for a request or for markup that is not a link. */
export const addressOf = (href: string): string | undefined => targetOf(href).href;

/** Any PR can be opened as a change. Only a watched one is worth a page for each job, and every answer of the API. */
export const isUnwatchedChange = (catalog: Catalog, path: string): boolean =>
  path.startsWith("/changes/") && !catalog.pages[path];

/** Prow's links to a renamed job's older runs still hold its former name. */
const underCurrentName = ({ aliases }: Catalog, href: string): string =>
  href.replace(/^\/jobs\/([^/?#]+)/, (path, name: string) => {
    const job = decodeURIComponent(name);
    return Object.hasOwn(aliases, job) ? jobPath(aliases[job]!) : path;
  });

/** True if the site has this page, else the address of the same thing elsewhere, if there is one. */
function placeOf(catalog: Catalog, path: string): true | string | undefined {
  const [, job, buildId] = /^\/jobs\/([^/]+)\/runs\/([^/]+)$/.exec(path) ?? [];
  if (job && buildId) return placeOfRun(catalog, decodeURIComponent(job), decodeURIComponent(buildId));
  return /^\/(pulls|tests)\/./.test(path) ? catalog.pages[path] : true;
}
