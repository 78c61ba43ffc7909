import type { BodyOf, RoutePath } from "@/lib/contracts/routes";
import { splitHref } from "@/lib/contracts/site/files";
import { isStatic } from "@/lib/contracts/site/site";
import { addressOf } from "@/lib/contracts/site/target";

/** Fetches an address of this site, and throws a sentence for the reader if it cannot be had. */
export async function fetchFromSite(address: string | undefined, signal?: AbortSignal): Promise<Response> {
  const response = address && (await fetch(address, { signal }));
  if (response && response.ok) return response;
  if (response && !isStatic()) throw new Error((await response.json()).detail);
  throw new Error("The site did not give this file. It may have been published again since, so reload the page.");
}

/** The server has checked the answer against its contract, so only the type comes to the browser. A static site holds
 * each page in its default view, and so has only each route's default answer. */
export async function fetchReport<Path extends RoutePath>(url: string, signal: AbortSignal): Promise<BodyOf<Path>> {
  return (await fetchFromSite(addressOf(`/api/v1${isStatic() ? splitHref(url).path : url}`), signal)).json();
}
