import { currentSite } from "@/lib/contracts/site/site";
import { addressOf } from "@/lib/contracts/site/target";
import { pageOfDeckLog, pageOfDeckPath, pageOfPullHistory } from "@/lib/domain/search";

/** Where a static site has what an unknown address means: one of Prow's, one of a server's, or a run with no page. */
export async function findMeant({ pathname, search, hash }: Location): Promise<string | null> {
  const path = pathname.slice(currentSite().base.length).replace(/(?<=.)\/+$/, "");
  const [, section, ...rest] = path.split("/");
  const page =
    section === "view" || section === "job-history"
      ? pageOfDeckPath(rest.map(decodeURIComponent))
      : section === "pr-history"
        ? pageOfPullHistory(new URLSearchParams(search))
        : ((section === "log" ? pageOfDeckLog(new URLSearchParams(search)) : null) ?? path + search);
  const address = addressOf(page + hash);
  if (!address) return null;
  const meant = new URL(address, location.href);
  if (meant.origin !== location.origin) return address;
  // Not every page is in the catalog, and to forward to a missing one would never end.
  return meant.pathname !== pathname && (await fetch(meant, { method: "HEAD" })).ok ? address : null;
}
