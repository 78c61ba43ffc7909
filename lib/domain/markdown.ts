import { oneLine } from "./text";

/** Text that stays text in a GitHub comment: on one line, inside its cell, linking nothing and mentioning nobody. */
export function markdownText(text: string): string {
  return oneLine(text)
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\\`*_[\]|~$]/g, "\\$&")
    .replace(/@|(?<!&)#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi, "$&\u200b");
}

export const markdownLink = (text: string, url: string | null): string =>
  url
    ? `[${markdownText(text)}](${url.replace(/[()<>|\s]/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, "0")}`)})`
    : markdownText(text);
