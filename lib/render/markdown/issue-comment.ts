import type { Context } from "@/lib/config/context";
import { newsAsMarkdown, type ErrorNews } from "./error-news";
import { markdownDocument } from "./markdown";
import { COMMENT_MARKER } from "./pull-comment";
import { withStaticLinks } from "./static-links";

/** Our comment on an issue. */
export function issueAsMarkdown(context: Context, news: readonly ErrorNews[]): string {
  const paragraphs = news.map((one) => newsAsMarkdown(one, context.config.publicUrl));
  return withStaticLinks(context, markdownDocument(`${COMMENT_MARKER}\n${paragraphs.join("\n\n")}`));
}
