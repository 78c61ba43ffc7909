import type { Config } from "@/lib/config/schema";
import type { Context } from "@/lib/config/context";
import { staticFileOf } from "@/lib/contracts/site/files";
import { currentSite } from "@/lib/contracts/site/site";
import { mapLinks } from "./markdown";

const PAGES_HOST = /^https:\/\/[^/]+\.git(hub|lab)\.io(\/|$)/i;
/** A run's logs may be on the same host, and even under the site's own path. Those links are not ours to change. */
const OWN_ADDRESS = /^\/((api|branches|changes|errors|jobs|pulls|tests)\/|\w*([?#]|$))/;

export const linksToStaticSite = ({ publicUrl, staticSite }: Config): boolean =>
  publicUrl !== undefined && (staticSite ?? PAGES_HOST.test(publicUrl));

/** If `publicUrl` is a static site, points a document's links at its files, and says that they are not frozen. It
 * changes nothing when applied a second time. */
export function withStaticLinks({ config }: Context, markdown: string): string {
  if (!linksToStaticSite(config) || markdown.endsWith(NOT_FROZEN)) return markdown;
  if (!markdown.includes(`](${config.publicUrl}/`)) return markdown;
  return `${mapLinks(markdown, config.publicUrl!, fileAddress)}\n\n${NOT_FROZEN}`;
}

const NOT_FROZEN =
  "<sub>The figures written here stay as they are. Links to the dashboard, and any chart, are not frozen: they show what was last published.</sub>";

function fileAddress(address: string): string {
  const found = OWN_ADDRESS.test(address) && isWellEncoded(address) && staticFileOf(address);
  if (!found) return address;
  // A page is always reached from another, but a chart may be named only here.
  if (!found.file.endsWith(".html")) currentSite().onLink?.(found.file, found.address);
  // GitHub's proxy keeps an image by its address, so the version stays.
  const version = /[?&](v=\w+)/.exec(address)?.[1];
  return version ? `${found.href}?${version}` : found.href;
}

function isWellEncoded(address: string): boolean {
  try {
    decodeURIComponent(address);
    return true;
  } catch {
    return false;
  }
}
