import type { ErrorDetail } from "@/lib/contracts/errors";
import type { StoryEvent } from "@/lib/contracts/life";
import { changePath, errorPath } from "@/lib/contracts/links";
import { shorten } from "@/lib/base/text";
import { stateInWords } from "../words/life-words";
import { markdownCode, markdownLink, markdownText } from "./markdown";

/** What became of an error. `event` is the one that says so. */
export interface ErrorNews extends Pick<ErrorDetail, "state" | "fix"> {
  id: string;
  title: string;
  event: StoryEvent | null;
}

export function newsAsMarkdown({ id, title, event, ...life }: ErrorNews, publicUrl: string | undefined): string {
  const links = [
    publicUrl && markdownLink("The error's page", publicUrl + errorPath(id)),
    publicUrl && event?.change && markdownLink("The verdict", publicUrl + changePath(event.change)),
  ];
  return [
    `**${stateInWords(life)}:** ${markdownCode(shorten(title, 200))}`,
    event && `${markdownText(shorten(event.text, 400))} (${event.at.slice(0, 10)}).`,
    links.filter(Boolean).join(" · "),
  ]
    .filter(Boolean)
    .join("\n");
}
