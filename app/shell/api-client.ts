import type { BodyOf, RoutePath } from "@/lib/contracts/routes";

/** The server has checked the answer against its contract, so only the type comes to the browser. */
export async function fetchReport<Path extends RoutePath>(url: string, signal: AbortSignal): Promise<BodyOf<Path>> {
  const response = await fetch(`/api/v1${url}`, { signal });
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return body;
}
