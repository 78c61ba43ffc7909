import type { StoryEvent } from "@/lib/contracts/life";
import { changePath, errorPath } from "@/lib/contracts/links";
import { shorten } from "@/lib/base/text";
import { STATE_NAMES } from "../words/board-words";
import { markdownCode, markdownLink, markdownText } from "./markdown";

/** What became of an error. `event` is the one that says so. */
export interface ErrorNews {
  id: string;
  title: string;
  event: StoryEvent | null;
}

/** An error with no event is one of which an earlier version of the comment said more than now holds. */
export function newsAsMarkdown({ id, title, event }: ErrorNews, publicUrl: string | undefined): string {
  const headline = !event ? "Not settled" : STATE_NAMES[event.kind === "gone" ? "gone" : "returned"];
  const links = [
    publicUrl && markdownLink("The error's page", publicUrl + errorPath(id)),
    publicUrl && event?.change && markdownLink("The verdict", publicUrl + changePath(event.change)),
  ];
  return [
    `**${headline}:** ${markdownCode(shorten(title, 200))}`,
    event && `${markdownText(shorten(event.text, 400))} (${event.at.slice(0, 10)}).`,
    links.filter(Boolean).join(" · "),
  ]
    .filter(Boolean)
    .join("\n");
}
