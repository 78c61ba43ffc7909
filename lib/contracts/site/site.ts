/** Where the dashboard lives. One process, or one page in a browser, has one site. */
export interface Site {
  /** The path that every address starts with: empty, or like `/some/repo`. */
  base: string;
  /** It is there only on a static site. */
  catalog?: Catalog;
  /** It is there only while pages are being written. */
  publishing?: Publishing;
  /** While publishing, this hears of each file that a page links to, and of the server's address for its content. */
  onLink?(file: string, address: string): void;
}

export interface Publishing {
  url: string;
  at: number;
  newestRunAt: number | null;
  /** How long the site may go without being published again before its pages warn of it. */
  staleHours: number;
  /** It changes with the catalog, so that a new page never reads an old one from the browser's cache. */
  catalogVersion: string;
}

/** Runs, PRs and tests are too many to all get a page, so a static site lists what became of each. */
export interface Catalog {
  /** By job and build ID. */
  runs: Record<string, Record<string, [hasPage: 0 | 1, urlTemplate?: number]>>;
  /** The addresses of runs' logs, less the job and the build ID, so that thousands of runs share one. */
  urlTemplates: string[];
  /** By path: true for a watched change, and for a PR or a test that has a page; else its address on another site. */
  pages: Record<string, true | string>;
  /** The current name of each job that was renamed, by its former one. */
  aliases: Record<string, string>;
}

export const CATALOG_FILE = "/catalog.js";
export const SEARCH_INDEX_FILE = "/search-index.json";
/** While publishing, a request names its own path, which Next does not give to a layout. */
export const PAGE_PATH_HEADER = "x-flakeproof-path";

// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as { flakeproofSite?: Site };

export const setSite = (site: Site): void => void (shared.flakeproofSite = site);

/** In a browser, a static site is set by its catalog's script, and a server's path is on the page's root element. */
export const currentSite = (): Site =>
  shared.flakeproofSite ?? { base: globalThis.document?.documentElement.dataset.base ?? "" };

export const isStatic = (): boolean => currentSite().catalog !== undefined;

export const catalogScript = ({ base, catalog }: Site): string =>
  `self.flakeproofSite = JSON.parse(${JSON.stringify(JSON.stringify({ base, catalog }))});\n`;

const [JOB, BUILD] = ["\u0001", "\u0002"];

export const urlTemplateOf = (url: string, job: string, buildId: string): string =>
  url.replaceAll(job, JOB).replaceAll(buildId, BUILD);

/** True for a run that has a page, else the address of its logs if it has any. */
export function placeOfRun({ runs, urlTemplates }: Catalog, job: string, buildId: string): true | string | undefined {
  if (!Object.hasOwn(runs, job) || !Object.hasOwn(runs[job]!, buildId)) return undefined;
  const [hasPage, template = -1] = runs[job]![buildId]!;
  return hasPage === 1 || urlTemplates[template]?.split(BUILD).join(buildId).split(JOB).join(job);
}
