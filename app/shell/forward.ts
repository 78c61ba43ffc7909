import { pathOfFolder } from "@/lib/contracts/site/files";
import { currentSite } from "@/lib/contracts/site/site";
import { addressOf } from "@/lib/contracts/site/target";
import { pageOfDeckLog, pageOfDeckPath, pageOfPullHistory } from "@/lib/domain/search";

/** Where a static site has what an unknown address means: one of Prow's, one of a server's, or a page that was not
 * published, such as an old run's. */
export async function findMeant({ href, origin, pathname, search, hash }: Location): Promise<string | null> {
  // Spare slashes go, since a path that starts with two would name another host.
  const names = pathname.slice(currentSite().base.length).split("/").filter(Boolean);
  for (const page of pagesMeantBy(names, search)) {
    const address = addressOf(page + hash);
    if (!address) continue;
    const meant = new URL(address, href);
    if (meant.origin !== origin) return address;
    // Not every page is in the catalog, and to forward to a missing one would never end.
    if (meant.pathname !== pathname && (await fetch(meant, { method: "HEAD" })).ok) return address;
  }
  return null;
}

function pagesMeantBy(names: string[], search: string): string[] {
  const [section, ...rest] = names;
  if (section === "view" || section === "job-history") return [pageOfDeckPath(rest.map(decodeURIComponent))];
  if (section === "pr-history") return [pageOfPullHistory(new URLSearchParams(search))];
  const logged = section === "log" && pageOfDeckLog(new URLSearchParams(search));
  const path = `/${names.join("/")}`;
  return logged ? [logged] : [...new Set([path + search, pathOfFolder(path) + search])];
}
