import type { StoryEvent } from "@/lib/contracts/life";
import { changePath, errorPath } from "@/lib/contracts/links";
import { shorten } from "@/lib/base/text";
import { markdownCode, markdownDocument, markdownLink, markdownText } from "./markdown";
import { COMMENT_MARKER } from "./pull-comment";

/** What became of one of an issue's errors. `event` is the one that says so. */
export interface ErrorNews {
  id: string;
  title: string;
  event: StoryEvent | null;
}

/** Our comment on an issue. An error with no event is one of which an earlier version said more than now holds. */
export function issueAsMarkdown(news: readonly ErrorNews[], publicUrl: string | undefined): string {
  const paragraphs = news.map(({ id, title, event }) => {
    const headline = !event ? "Not settled" : event.kind === "gone" ? "Gone" : "Came back";
    const links = [
      publicUrl && markdownLink("The error's page", publicUrl + errorPath(id)),
      publicUrl && event?.change && markdownLink("The verdict", publicUrl + changePath(event.change)),
    ];
    return [
      `**${headline}:** ${markdownCode(shorten(title, 200))}`,
      event && `${markdownText(event.text)} (${event.at.slice(0, 10)}).`,
      links.filter(Boolean).join(" · "),
    ]
      .filter(Boolean)
      .join("\n");
  });
  return markdownDocument(`${COMMENT_MARKER}\n${paragraphs.join("\n\n")}`);
}
