import { webUrl } from "@/lib/base/text";
import { currentSite } from "@/lib/contracts/site/site";

/** The address by which a visitor reached this server. It is only ever shown back to that visitor. */
export function originOf(headers: Headers): string | undefined {
  const first = (name: string) => headers.get(name)?.split(",")[0]?.trim();
  const url = webUrl(`${first("x-forwarded-proto") ?? "http"}://${first("x-forwarded-host") ?? first("host") ?? ""}`);
  return url ? new URL(url).origin + currentSite().base : undefined;
}
