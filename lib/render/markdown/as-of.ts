import { formatTime } from "@/lib/base/format";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { hrefAsOf } from "@/lib/contracts/as-of";
import { AS_IT_STOOD } from "../words/shared-words";
import { mapLinks } from "./markdown";
import { linksToStaticSite } from "./static-links";

/** A document of a past moment says so after its first block, and its links lead to that moment. */
export function withMoment({ config, asOf }: Context, markdown: string, base: string | undefined): string {
  if (asOf === undefined) return markdown;
  const dated = markdown.replace(/\n\n|$/, `\n\n${AS_IT_STOOD} ${formatTime(asOf)}.$&`);
  return base && !linksToStaticSite(config) ? mapLinks(dated, base, (path) => hrefAsOf(path, toIso(asOf))) : dated;
}
