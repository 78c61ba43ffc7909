import { oneLine } from "@/lib/base/text";
import type { News, NewsKind } from "@/lib/domain/news/news";
import { titleOf } from "../words/news-words";

/** Slack advises no more characters in a message. */
const LONGEST_MESSAGE = 4000;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const SIGNS: Record<NewsKind, string> = {
  outage: ":warning:",
  returned: ":red_circle:",
  new: ":red_circle:",
  failing: ":red_circle:",
  "no-result": ":warning:",
  regression: ":warning:",
  gone: ":white_check_mark:",
  recovered: ":white_check_mark:",
};

const escape = (text: string) => oneLine(text).replace(/[&<>]/g, (character) => ENTITIES[character]!);

/** Text that mentions nobody and formats nothing. Slack has no escape for its marks, but heeds none beside a joiner.
 * Underscores within a word mark nothing, and are left so that names can be copied. */
const slackText = (text: string) => escape(text).replace(/[*~`@]|\b_|_\b/g, "\u2060$&\u2060");

function lineOf(news: News, base: string | undefined): string {
  const title = slackText(titleOf(news));
  const head = base ? `<${escape(base + news.path).replaceAll("|", "%7C")}|${title}>` : `*${title}*`;
  return `${SIGNS[news.kind]} ${head}\n${slackText(news.detail)}`;
}

/** As few messages as hold this news. `base` is where links to our pages start, if that is known. */
export function slackMessages<Notice extends { news: News }>(notices: readonly Notice[], base: string | undefined) {
  const messages: { text: string; notices: Notice[] }[] = [];
  for (const notice of notices) {
    const [line, last] = [lineOf(notice.news, base), messages.at(-1)];
    if (!last || last.text.length + line.length >= LONGEST_MESSAGE) messages.push({ text: line, notices: [notice] });
    else {
      last.text += `\n${line}`;
      last.notices.push(notice);
    }
  }
  return messages;
}
